// RUN: tepui-opt %s --convert-gpu-to-nir --split-input-file --verify-diagnostics --allow-unregistered-dialect

gpu.module @m {
  // expected-error @+1 {{give the kernel 'k' a known_block_size}}
  gpu.func @k() kernel { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @+1 {{the type 'bf16' is not supported}}
  gpu.func @k(%x: bf16) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{is not supported}}
  gpu.func @k(%x: memref<*xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{is not strided}}
  gpu.func @k(%x: memref<4xf32, affine_map<(i) -> (i mod 2)>>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{has over 4096 elements}}
  gpu.func @k(%x: vector<64x65xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{a kernel cannot take workgroup memory}}
  gpu.func @k(%x: memref<4xf32, 3>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{'other.op' is not supported in a kernel; lower it first}}
    "other.op"() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{4294967296 does not fit an index of 32 bits}}
    %0 = index.constant 0x100000000
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{a constant must be a number, or dense}}
    %0 = arith.constant sparse<[[0]], [1]> : vector<2xi32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%i: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{the case 4294967296 does not fit}}
    scf.index_switch %i case 0x100000000 { scf.yield } default { scf.yield }
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{a kernel can allocate only memory of a static size}}
    %0 = memref.alloca(%n) : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{is too large to allocate in a kernel}}
    %0 = memref.alloca() : memref<65536x65536xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{workgroup memory needs a static size}}
    %0 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%c: i1, %a: memref<f32>, %b: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{a memref cannot be in one memory or another}}
    %0 = arith.select %c, %a, %b : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %0 = ub.poison : memref<f32>
    // expected-error @+1 {{cannot tell which memory this memref is in}}
    %1 = memref.load %0[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @m {
  memref.global @g : memref<f32> = dense<1.0>
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{a global must be constant, or uninitialized workgroup memory}}
    %0 = memref.get_global @g : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%x: i8, %m: memref<i8>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{atomic operations need 32 or 64 bits}}
    %0 = memref.atomic_rmw addi %x, %m[] : (i8, memref<i8>) -> i8
    gpu.return
  }
}

// -----

gpu.module @m {
  func.func private @f()
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{a kernel can call only functions whose body is in its module}}
    func.call @f() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @m {
  func.func @f() {
    // expected-error @+1 {{a kernel cannot use recursion}}
    func.call @f() : () -> ()
    return
  }
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    func.call @f() : () -> ()
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%x: vector<8xi1>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{cannot cast between booleans or indices and wider or narrower elements}}
    %0 = vector.bitcast %x : vector<8xi1> to vector<1xi8>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%m: memref<2xvector<2xf32>>, %i: index, %p: vector<2xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{a transfer needs a memref of scalars}}
    %0 = vector.transfer_read %m[%i], %p : memref<2xvector<2xf32>>, vector<2xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{a known_block_size is at most 65535 in each dimension}}
  gpu.func @k() kernel attributes {known_block_size = array<i32: 65536, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%v: vector<2xf32>, %x: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{cannot combine 'f32' values by and}}
    %r = vector.multi_reduction <and>, %v, %x [0] : vector<2xf32> to f32
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %r = scf.execute_region -> i32 {
      // expected-error @+1 {{'nir.unreachable' cannot end this region}}
      nir.unreachable
    }
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%m: memref<2x4xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @+1 {{'vector.type_cast' cannot give 'memref<2xvector<4xf32>>' in a kernel}}
    %r = vector.type_cast %m : memref<2x4xf32> to memref<2xvector<4xf32>>
    gpu.return
  }
}
