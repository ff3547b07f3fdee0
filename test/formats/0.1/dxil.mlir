module {
  dxil.shader <name = main, stage = compute, model = "6.2", threads = [64, 1, 1]> {
    %0 = dxil.resource <name = out, class = uav, space = 1, register = 3>
    %1 = dxil.resource <name = rows, class = cbv, kind = CBuffer, size = 32>
    %2 = dxil.array <memory = shared, length = 64>
    %3 = dxil.array <memory = constant, type = f32, length = 2, data = [1065353216, 3221225472]>
    dxil.function {
      %4 = dxil.array <type = f16, length = 4>
      %5 = dxil.constant 0 : i32
      %6 = dxil.constant 1 : i32
      %7 = dxil.handle %0
      %8 = dxil.handle %1
      %9 = dxil.call ThreadId(0)
      %10:4 = dxil.call CBufferLoadLegacy.i32(%8, 1)
      dxil.br ^bb1(%5, %6 : i32, i32)
    ^bb1(%11: i32, %12: i32):  // 2 preds: ^bb0, ^bb1
      %13 = dxil.binary add %11, %12 : i32
      %14 = dxil.compare ult %13, %10#2 : i32
      dxil.br %14 : i1, ^bb1(%12, %13 : i32, i32), ^bb2
    ^bb2:  // pred: ^bb1
      dxil.br %9 : i32, ^bb4(%6 : i32), 3: ^bb3, 4294967295: ^bb3
    ^bb3:  // 2 preds: ^bb2, ^bb2
      %15 = dxil.address %2[%6]
      %16 = dxil.atomic umax %15, %13 : i32 -> i32
      %17 = dxil.atomic cmpxchg %15, %16, %9 : i32, i32 -> i32
      %18 = dxil.address %3[%17]
      %19 = dxil.load %18 : f32
      %20 = dxil.binary fmul %19, %19 : f32
      %21 = dxil.binary fadd precise %20, %19 : f32
      %22 = dxil.call precise Sqrt.f32(%21)
      %23 = dxil.cast fptrunc %22 : f32 to f16
      %24 = dxil.address %4[%16]
      dxil.store %24, %23 : f16
      dxil.br ^bb4(%17 : i32)
    ^bb4(%25: i32):  // 2 preds: ^bb2, ^bb3
      %26 = dxil.call WaveIsFirstLane()
      %27 = dxil.select %26, %25, %9 : i32
      dxil.call Barrier(9)
      dxil.call BufferStore.i32(%7, 16, undef, %27, undef, undef, undef, 1)
      dxil.return
    }
  }
  dxil.shader <name = main, stage = vertex, model = "6.1"> {
    dxil.element <name = TEXCOORD, index = 4, columns = 2>
    dxil.element <name = TEXCOORD, index = 5, row = 1, rows = 2>
    dxil.element <signature = output, name = TEXCOORD, row = 1, columns = 2>
    dxil.element <signature = output, semantic = SV_ClipDistance, row = 28>
    dxil.function {
      %0 = dxil.constant 0.000000e+00 : f32
      %1 = dxil.call LoadInput.f32(0, 0, 0, undef)
      %2 = dxil.call LoadInput.f32(0, 0, 1, undef)
      dxil.call StoreOutput.f32(0, 0, 0, %1)
      %3 = dxil.compare folt %2, %0 : f32
      dxil.br %3 : i1, ^bb1, ^bb2(%0 : f32)
    ^bb1:  // pred: ^bb0
      %4 = dxil.call ViewID()
      %5 = dxil.call LoadInput.f32(1, %4, 0, undef)
      dxil.br ^bb2(%5 : f32)
    ^bb2(%6: f32):  // 2 preds: ^bb0, ^bb1
      dxil.call StoreOutput.f32(0, 0, 1, %6)
      dxil.call StoreOutput.f32(1, 0, 0, %0)
      dxil.return
    }
  }
}

