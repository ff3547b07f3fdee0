// RUN: tepui-opt %s --split-input-file --verify-diagnostics --cl-lower

// expected-error @+1 {{'k' requires the group size 8x1x1, not 4x2x1}}
nir.shader kernel "k" group_size [8, 1, 1] attributes {cl.launch = {group_size = [4, 2, 1]}} {
  nir.return
}

// -----

// expected-error @+1 {{a group has 1 to 1024 work-items, not 65536x65536x1}}
nir.shader kernel "k" attributes {cl.launch = {group_size = [65536, 65536, 1]}} {
  nir.return
}

// -----

// expected-error @+1 {{'k' needs 32772 bytes of local memory, and there are 32768}}
nir.shader kernel "k" attributes {cl.launch = {local_sizes = {"0" = 32769}}} {
  %p = nir.argument 0 size 8 align 8 : !nir.ptr<i32, shared>
  nir.return
}

// -----

// expected-error @+1 {{argument 0 of 'k' is not a local pointer}}
nir.shader kernel "k" attributes {cl.launch = {local_sizes = {"0" = 4}}} {
  %p = nir.argument 0 size 8 align 8 : !nir.ptr<i32, global>
  nir.return
}

// -----

// expected-error @+1 {{argument 3 of 'k' is not a sampler}}
nir.shader kernel "k" attributes {cl.launch = {samplers = {"3" = 16}}} {
  nir.return
}

// -----

// expected-error @+1 {{cl.launch has an unknown or invalid field "group_size"}}
nir.shader kernel "k" attributes {cl.launch = {group_size = [1, 1]}} {
  nir.return
}

// -----

// expected-error @+1 {{cl.launch must be a dictionary}}
nir.shader kernel "k" attributes {cl.launch = 1} {
  nir.return
}

// -----

nir.shader kernel "k" {
  // expected-error @+1 {{the arguments of a kernel must be numbered in order, from 0}}
  %x = nir.argument 1 size 4 align 4 : i32
  nir.return
}

// -----

nir.shader kernel "k" {
  // expected-error @+1 {{the arguments take more than 32768 bytes}}
  %x = nir.argument 0 size 40000 align 1 : !nir.ptr<i8, kernel_input>
  nir.return
}

// -----

nir.shader kernel "k" {
  %a = nir.argument 0 size 8 align 8 : !nir.image<d2, f32>
  %b = nir.argument 1 size 8 align 8 : !nir.image<d2, f32>
  %n = nir.argument 2 size 4 align 4 : i32
  %zero = nir.const 0 : i32
  %first = nir.ieq %n, %zero : (i32, i32) -> i1
  %image = nir.if %first -> !nir.image<d2, f32> {
    // expected-error @+1 {{an image or a sampler cannot be chosen at run time}}
    nir.yield %a : !nir.image<d2, f32>
  } else {
    nir.yield %b : !nir.image<d2, f32>
  }
  %order = nir.image_info order %image : !nir.image<d2, f32>
  %status = nir.printf "%d"(%order : i32)
  nir.return
}

// -----

nir.shader kernel "k" {
  %x = nir.var : !nir.ptr<i32, function>
  %p = nir.ptr_cast %x : !nir.ptr<i32, function> to !nir.ptr<i32, generic>
  // expected-error @+1 {{private memory has no atomics}}
  %old = nir.atomic load %p : (!nir.ptr<i32, generic>) -> i32
  nir.return
}

// -----

nir.shader kernel "k" {
  // expected-error @+1 {{local memory cannot have an initial value}}
  %x = nir.var init [1] : !nir.ptr<i32, shared>
  %old = nir.atomic load %x : (!nir.ptr<i32, shared>) -> i32
  nir.return
}

// -----

nir.shader kernel "k" {
  %x = nir.var : !nir.ptr<!nir.array<4 x i32, stride 4>, global>
  // expected-error @+1 {{the kernel's data takes more than 256 MiB in all}}
  %y = nir.var : !nir.ptr<!nir.array<67108864 x i32, stride 4>, global>
  %status = nir.printf "%p %p"(%x, %y : !nir.ptr<!nir.array<4 x i32, stride 4>, global>, !nir.ptr<!nir.array<67108864 x i32, stride 4>, global>)
  nir.return
}

// -----

nir.shader kernel "k" {
  // expected-error @+1 {{a variable takes more than 256 MiB}}
  %x = nir.var : !nir.ptr<!nir.array<100000000 x i32, stride 4>, function>
  %status = nir.printf "%p"(%x : !nir.ptr<!nir.array<100000000 x i32, stride 4>, function>)
  nir.return
}

// -----

nir.shader kernel "k" {
  %x = nir.var : !nir.ptr<i64, shared>
  %low = nir.ptr_cast %x : !nir.ptr<i64, shared> to !nir.ptr<i32, shared>
  %zero = nir.const 0 : i32
  nir.store %low, %zero : !nir.ptr<i32, shared>
  // expected-error @+1 {{a 64-bit atomic needs a local variable that is known, and that is only accessed 64 bits at a time}}
  %old = nir.atomic load %x : (!nir.ptr<i64, shared>) -> i64
  nir.return
}

// -----

!large = !nir.ptr<!nir.array<67108864 x i32, stride 4>, function>
nir.shader kernel "k" {
  %a = nir.var : !large
  // expected-error @+1 {{private memory needs over 512 MiB}}
  %b = nir.var : !large
  %status = nir.printf "%p %p"(%a, %b : !large, !large)
  nir.return
}
