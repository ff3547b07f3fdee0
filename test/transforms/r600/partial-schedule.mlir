// A schedule that was written by hand may lack channels.

// RUN: tepui-opt %s --r600-allocate-registers | FileCheck %s
// RUN: not tepui-translate --export-r600 %s 2>&1 | FileCheck %s --check-prefix=EXPORT

// CHECK: r600.alu {{.}} FRACT(pv %{{.*}}) -> R
// EXPORT: error: the shader needs r600-schedule and r600-allocate-registers
r600.shader <{stage = "fragment"}> {
  r600.clause
  r600.group
  %a = r600.alu x TRUNC(cb[0, 0]x)
  r600.group
  %b = r600.alu x FRACT(pv %a)
  r600.export(%b, _, _, _)
}
