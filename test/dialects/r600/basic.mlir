// RUN: tepui-opt %s | tepui-opt | FileCheck %s
// RUN: tepui-opt %s --mlir-print-op-generic | tepui-opt --emit-bytecode | tepui-opt | FileCheck %s

// CHECK: r600.shader <{arrays = 2 : i64, chip = "barts", entryPoint = "\C3\A9", stage = "fragment"}>
r600.shader <{stage = "fragment", chip = "barts", entryPoint = "é", arrays = 2}> {
  // CHECK: %[[IN:.*]]:2 = r600.input() mask 3 base 1 -> R1.x, R1.y
  %in:2 = r600.input() mask 3 base 1 -> R1.x, R1.y
  r600.clause
  r600.group
  // CHECK: %[[A:.*]] = r600.alu y ADD(neg abs %[[IN]]#0, cb[1, 40]w) clamp 1 -> _.y
  %a = r600.alu y ADD(neg abs %in#0, cb[1, 40]w) clamp 1 -> _.y
  r600.group
  // CHECK: r600.alu t MULADD_IEEE(pv %[[A]], 0.1, -7) banks [1, 0, 0, 0] -> T3.z
  %b = r600.alu t MULADD_IEEE(pv %a, 0.1, -7) banks [1, 0, 0, 0] -> T3.z
  // CHECK: %[[AR:.*]] = r600.alu MOVA_INT(%{{.*}}) : (i32) -> none
  // CHECK: r600.alu MOV(array[1]z) with(%[[AR]]) : (none) -> i32
  %address = r600.alu MOVA_INT(%b) : (i32) -> none
  %c = r600.alu MOV(array[1]z) with(%address) : (none) -> i32
  // CHECK: r600.fetch SAMPLE_L(%{{.*}}, 1.0, _, 0) mask 9 resource 18 sampler 2 u -3
  %texel:2 = r600.fetch SAMPLE_L(%c, 1.0, _, 0) mask 9 resource 18 sampler 2 u -3
  // CHECK: r600.loop(%{{.*}}) : i32 -> R2.x, _ {
  %r = r600.loop(%c) : i32 -> R2.x, _ {
  ^bb0(%i: i32):
    %p = r600.alu PRED_SETE_INT(%i, 0) : (i32) -> none
    // CHECK: r600.if %{{.*}} : i32 {
    %next = r600.if %p : i32 {
      r600.break %i
    } else {
      %u = r600.undef
      r600.yield %u
    }
    r600.yield %next
  }
  // CHECK: r600.scratch(_, %{{.*}}, _, _) base 3
  // CHECK: r600.rat STORE_TYPED(%{{.*}}, _, _, _, %{{.*}}) resource 1
  // CHECK: r600.control WAIT_ACK()
  // CHECK: r600.export(%{{.*}}, _, 0, 1.0) base 61
  r600.scratch(_, %r, _, _) base 3
  r600.rat STORE_TYPED(%r, _, _, _, %c) resource 1
  r600.control WAIT_ACK()
  r600.export(%texel#1, _, 0, 1.0) base 61
  // CHECK: r600.stream MEM_RING(%{{.*}}, _, _, _) base 4
  r600.stream MEM_RING(%r, _, _, _) base 4
}

nir.shader vertex "main" {
  // CHECK: r600.driver "clipPlanes"[3] : f32
  %w = r600.driver "clipPlanes"[3] : f32
  nir.return
}
