module {
  r600.shader <{arrays = 2 : i64, chip = "barts", entryPoint = "\C3\A9", stage = "fragment"}> {
    %0:2 = r600.input() mask 3 base 1 -> R1.x, R1.y
    r600.clause
    r600.group
    %1 = r600.alu y ADD(neg abs %0#0, cb[1, 40]w) clamp 1 -> _.y
    r600.group
    %2 = r600.alu t MULADD_IEEE(pv %1, 0.1, -7) banks [1, 0, 0, 0] -> T3.z
    %3 = r600.alu MOVA_INT(%2) : (i32) -> none
    %4 = r600.alu MOV(array[1]z) with(%3) : (none) -> i32
    %5:2 = r600.fetch SAMPLE_L(%4, 1.0, _, 0) mask 9 resource 18 sampler 2 u -3
    %6 = r600.loop(%4) : i32 -> R2.x, _ {
    ^bb0(%arg0: i32):
      %7 = r600.alu PRED_SETE_INT(%arg0, 0) : (i32) -> none
      %8 = r600.if %7 : i32 {
        r600.break %arg0
      } else {
        %9 = r600.undef
        r600.yield %9
      }
      r600.yield %8
    }
    r600.scratch(_, %6, _, _) base 3
    r600.rat STORE_TYPED(%6, _, _, _, %4) resource 1
    r600.control WAIT_ACK()
    r600.export(%5#1, _, 0, 1.0) base 61
    r600.stream MEM_RING(%6, _, _, _) base 4
  }
  nir.shader vertex "main" {
    %0 = r600.driver "clipPlanes"[3] : f32
    nir.return
  }
}

