// RUN: tepui-opt %s | tepui-opt --emit-bytecode | tepui-opt --mlir-print-op-generic \
// RUN:   | tepui-translate --export-dxil -o %t.dxil
// RUN: tepui-translate --export-dxil %s | cmp - %t.dxil
// RUN: %validate %t.dxil
// RUN: %disassemble %t.dxil | FileCheck %s
// RUN: obj2yaml %t.dxil | FileCheck %s --check-prefix=PARTS

// From shader model 6.6 a handle is made from its binding and then annotated.
// RUN: sed 's/model = "6.2"/model = "6.8", wave_size = 32/' %s | tepui-translate --export-dxil -o %t.68.dxil
// RUN: %validate %t.68.dxil
// RUN: %disassemble %t.68.dxil | FileCheck %s --check-prefix=NEW
// NEW: @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind { i32 3, i32 3, i32 1, i8 1 }, i32 3, i1 false)
// NEW-NEXT: @dx.op.annotateHandle(i32 216, {{.*}} { i32 4107, i32 0 })

// PARTS: Name: SFI0
// PARTS: WaveOps: true
// PARTS: NativeLowPrecision: true
// PARTS: Name: PSV0
// PARTS: NumThreadsX: 64

dxil.shader <name = main, stage = compute, model = "6.2", threads = [64, 1, 1]> {
  %out = dxil.resource <name = out, class = uav, space = 1, register = 3>
  %rows = dxil.resource <name = rows, class = cbv, kind = CBuffer, size = 32>
  // CHECK: @[[SHARED:.*]] = external addrspace(3) global [64 x i32]
  %shared = dxil.array <memory = shared, length = 64>
  // CHECK: @[[TABLE:.*]] = internal constant [2 x float] [float 1.000000e+00, float -2.000000e+00]
  %table = dxil.array <memory = constant, type = f32, length = 2, data = [1065353216, 3221225472]>
  dxil.function {
    // CHECK: alloca [4 x half]
    %local = dxil.array <type = f16, length = 4>
    %zero = dxil.constant 0 : i32
    %one = dxil.constant 1 : i32
    // CHECK: %[[OUT:.*]] = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 3, i1 false)
    %buffer = dxil.handle %out
    %uniforms = dxil.handle %rows
    %id = dxil.call ThreadId(0)
    // Only the members that are used are extracted.
    // CHECK: %[[ROW:.*]] = call %dx.types.CBufRet.i32 @dx.op.cbufferLoadLegacy.i32(i32 59, {{.*}}, i32 1)
    // CHECK-NEXT: extractvalue %dx.types.CBufRet.i32 %[[ROW]], 2
    // CHECK-NEXT: br label
    %row:4 = dxil.call CBufferLoadLegacy.i32(%uniforms, 1)
    dxil.br ^loop(%zero, %one : i32, i32)
  // CHECK: %[[A:.*]] = phi i32 [ 0, %{{.*}} ], [ %[[B:.*]], %{{.*}} ]
  // CHECK: %[[B]] = phi i32 [ 1, %{{.*}} ], [ %[[SUM:.*]], %{{.*}} ]
  ^loop(%a: i32, %b: i32):
    // CHECK: %[[SUM]] = add i32 %[[A]], %[[B]]
    %sum = dxil.binary add %a, %b : i32
    %more = dxil.compare ult %sum, %row#2 : i32
    dxil.br %more : i1, ^loop(%b, %sum : i32, i32), ^choose
  ^choose:
    // CHECK: switch i32
    // CHECK-NEXT: i32 3, label
    // CHECK-NEXT: i32 -1, label
    dxil.br %id : i32, ^end(%one : i32), 3: ^memory, 4294967295: ^memory
  ^memory:
    // CHECK: atomicrmw umax ptr addrspace(3) getelementptr inbounds ({{.*}}@[[SHARED]], {{.*}}seq_cst
    %first = dxil.address %shared[%one]
    %old = dxil.atomic umax %first, %sum : i32 -> i32
    // CHECK: cmpxchg
    %swapped = dxil.atomic cmpxchg %first, %old, %id : i32, i32 -> i32
    %entry = dxil.address %table[%swapped]
    %x = dxil.load %entry : f32
    // CHECK: fmul fast float
    // CHECK: fadd float
    // CHECK: @dx.op.unary.f32(i32 24, {{.*}}), !dx.precise
    %square = dxil.binary fmul %x, %x : f32
    %exact = dxil.binary fadd precise %square, %x : f32
    %root = dxil.call precise Sqrt.f32(%exact)
    %half = dxil.cast fptrunc %root : f32 to f16
    %slot = dxil.address %local[%old]
    dxil.store %slot, %half : f16
    dxil.br ^end(%swapped : i32)
  ^end(%result: i32):
    %first_lane = dxil.call WaveIsFirstLane()
    %value = dxil.select %first_lane, %result, %id : i32
    dxil.call Barrier(9)
    // CHECK: @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %[[OUT]], i32 16, i32 undef, {{.*}}, i8 1)
    dxil.call BufferStore.i32(%buffer, 16, undef, %value, undef, undef, undef, 1)
    dxil.return
  }
}
// CHECK: !{!"cs", i32 6, i32 2}
