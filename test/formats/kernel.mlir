// The source of the stored R600 objects.
gpu.module @m {
  gpu.func @scale(%data: memref<4xf32>, %factor: f32)
      kernel attributes {known_block_size = array<i32: 2, 1, 1>} {
    %i = gpu.global_id x
    %x = memref.load %data[%i] : memref<4xf32>
    %y = arith.mulf %x, %factor : f32
    memref.store %y, %data[%i] : memref<4xf32>
    gpu.return
  }
}
