// The built-in functions that are formulas, at their edges. `zero` keeps them from being folded.

// RUN: tepui-translate --opencl-to-spirv %s -o %t.spv && spirv-val %t.spv
// RUN: %check-kernel
/*!
[test]
kernel_name: integers
arg_in: 1 int 0
arg_out: 0 buffer long[12] 127 -128 0x7fffffffffffffff -0x7fffffffffffffff 65535 255 8 64 0x81 -255 1 0

[test]
kernel_name: conversions
arg_in: 1 int 0
arg_out: 0 buffer int[10] 0 127 0x7fffffff 200 2 -3 255 0x4b800001 0x4b800000 0

[test]
kernel_name: floats
arg_in: 1 int 0
arg_out: 0 buffer float[14] -3 0 -5 2 0x1.000002p0 -0x1.fffffep-1 0.75 -2 0.625 4 5 0.15625 0 -1

[test]
kernel_name: vectors
arg_in: 1 int 0
arg_out: 0 buffer int4[5] 4 1 4 2  6 1 8 3  1 6 3 8  -1 0 0 -1  -1 0 -1 0

[test]
kernel_name: halves
arg_in: 1 int 0
arg_in: 0 buffer ushort[8] 0x3c00 0x4000 0x4200 9 9 9 9 9
arg_out: 0 buffer ushort[8] 0x3c00 0x4000 0x4200 0x3c01 0x3c00 0x4000 0x4200 9

[test]
kernel_name: copies
global_size: 3 0 0
local_size: 3 0 0
arg_in: 0 buffer int[8] 1 2 3 4 5 6 7 8
arg_out: 0 buffer int[8] 1 3 5 7 5 6 7 8

[test]
kernel_name: work_items
dimensions: 2
global_size: 1 4 0
local_size: 1 2 0
arg_out: 0 buffer int[4] 0x2040 0x2141 0x2242 0x2343
arg_in: 1 int 1
!*/

kernel void integers(global long *out, int zero) {
  *out++ = mad_sat((char)(100 + zero), (char)2, (char)-10);
  *out++ = mad_sat((char)(-100 + zero), (char)2, (char)10);
  *out++ = mad_sat(LONG_MAX + zero, 2l, -5l);
  *out++ = mad_sat(LONG_MAX + zero, -2l, LONG_MAX);
  *out++ = mad_sat((ushort)(256 + zero), (ushort)255, (ushort)256);
  *out++ = abs_diff((char)(-128 + zero), (char)127);
  *out++ = clz((uchar)zero);
  *out++ = popcount(-1l + zero);
  *out++ = rotate((uchar)(0xc0 + zero), (uchar)9);
  *out++ = upsample((char)(-1 + zero), (uchar)1);
  *out++ = any((short2)(zero, -1));
  *out++ = all((short2)(zero + 1, -1));
}

kernel void conversions(global int *out, int zero) {
  *out++ = convert_uchar_sat(-5 + zero);
  *out++ = convert_char_sat((uchar)(200 + zero));
  *out++ = convert_int_sat(0x80000000u + zero);
  *out++ = convert_int_sat((uchar)(200 + zero));
  *out++ = convert_int_rte(2.5f + zero);
  *out++ = convert_int_rtn(-2.5f + zero);
  *out++ = convert_uchar_sat_rtp(300.5f + zero);
  *out++ = as_int(convert_float_rtp(0x1000001 + zero));
  *out++ = as_int(convert_float_rtz(0x1000001u + zero));
  *out++ = convert_int_sat(NAN + zero);
}

kernel void floats(global float *out, int zero) {
  float whole;
  int exponent;
  *out++ = round(-2.5f + zero);
  *out++ = round(0x1.fffffep-2f + zero);
  *out++ = maxmag(-5.0f + zero, 2.0f);
  *out++ = minmag(-5.0f + zero, 2.0f);
  *out++ = nextafter(1.0f + zero, 2.0f);
  *out++ = nextafter(-1.0f + zero, 2.0f);
  *out = fract(-1.25f + zero, out + 1), out += 2;
  *out++ = frexp(10.0f + zero, &exponent);
  *out++ = exponent;
  *out++ = rint(distance((float3)(4, 5, zero), (float3)(1, 1, 0)));
  *out++ = smoothstep(0.0f, 4.0f, 1.0f + zero);
  *out++ = modf(-1.0f + zero, &whole) + 0;
  *out++ = cross((float4)(0, 1, zero, 9), (float4)(1, 0, 0, 9)).z;
}

kernel void vectors(global int4 *out, int zero) {
  int4 low = (int4)(1, 2, 3, 4) + zero, high = low + 4;
  *out++ = shuffle(low, (uint4)(3, 4, 7, 1) + zero);
  *out++ = shuffle2(low, high, (uint4)(5, 8, 15, 2) + zero);
  *out++ = select(low, high, (int4)(1, -1, zero, INT_MIN));
  float4 reals = (float4)(1, INFINITY, NAN, -2) + zero;
  *out++ = isnormal(reals);
  *out++ = isunordered(reals.zxxy, reals.xxzy);
}

kernel void halves(global half *x, int zero) {
  float3 three = vload_half3(zero, x);
  vstore_half_rtp(1.0001f + zero, 3, x);
  vstorea_half3_rtz(three + 0.0009f, 1, x);
}

kernel void copies(global int *x) {
  local int staged[4];
  event_t event = async_work_group_strided_copy(staged, x, 4, 2, 0);
  wait_group_events(1, &event);
  event = async_work_group_copy(x, staged, 4, 0);
  wait_group_events(1, &event);
}

kernel void work_items(global int *out, int axis) {
  out[get_global_id(axis)] = get_work_dim() << 12 | get_global_id(1) << 8 |
                             get_global_size(axis) * get_local_size(axis + 5) << 4 |
                             get_group_id(1) * 2 + get_local_id(1) + get_local_id(axis + 2);
}
