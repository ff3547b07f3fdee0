// RUN: tepui-opt %s | tepui-opt --mlir-print-op-generic | tepui-opt | FileCheck %s
// RUN: tepui-opt --cse --canonicalize %s | FileCheck %s --check-prefix=UPSTREAM

// CHECK: #dxil.options<model = "6.6", flip_y = always, push_constants = <register = 2, space = 1>,
// CHECK-SAME: bindings = [<binding = 3, class = srv, space = 4>]>
module attributes {dxil.options = #dxil.options<flip_y = always, model = "6.6",
    push_constants = <space = 1, register = 2>,
    bindings = [<binding = 3, class = srv, space = 4>]>} {
  // CHECK: dxil.shader <name = "a name", stage = compute, threads = [8, 8, 1]>
  dxil.shader <name = "a name", stage = compute, threads = [8, 8, 1]> {
    // CHECK: dxil.resource <class = uav, space = 2, count = 4294967295>
    %buffers = dxil.resource <class = uav, space = 2, count = 4294967295>
    dxil.function {
      // Constants keep their bits, those of a NaN too.
      // CHECK: dxil.constant 0x7FC00001 : f32
      // CHECK: dxil.constant -1 : i32
      %nan = dxil.constant 0x7FC00001 : f32
      %all = dxil.constant -1 : i32
      // UPSTREAM: ThreadId(0)
      // UPSTREAM-NOT: ThreadId(0)
      // UPSTREAM: ThreadId(1)
      %x = dxil.call ThreadId(0)
      %again = dxil.call ThreadId(0)
      %y = dxil.call ThreadId(1)
      // CHECK: dxil.handle %{{.*}}[%{{.*}}] nonuniform
      %handle = dxil.handle %buffers[%y] nonuniform
      // A load from a buffer that is written stays on its side of the store.
      // UPSTREAM: BufferLoad
      // UPSTREAM: BufferStore
      // UPSTREAM: BufferLoad
      // CHECK: %{{.*}}:5 = dxil.call BufferLoad.f32(%{{.*}}, %{{.*}}, undef)
      %before:5 = dxil.call BufferLoad.f32(%handle, %x, undef)
      dxil.call BufferStore.f32(%handle, %again, undef, %nan, %before#1, undef, undef, 3)
      %after:5 = dxil.call BufferLoad.f32(%handle, %x, undef)
      // CHECK: dxil.br %{{.*}} : i32, ^bb1(%{{.*}} : f32), 7: ^bb2
      dxil.br %x : i32, ^store(%after#0 : f32), 7: ^end
    ^store(%value: f32):
      dxil.call BufferStore.f32(%handle, %all, undef, %value, undef, undef, undef, 1)
      dxil.br ^end
    ^end:
      dxil.return
    }
  }
}
