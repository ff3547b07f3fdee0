// RUN: tepui-opt %s --convert-spirv-to-nir --verify-diagnostics

// expected-error @+1 {{the constants have more than 1048576 elements}}
spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    %all = spirv.Constant dense<0> : tensor<2000000000xi32> : !spirv.array<2000000000 x i32>
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
}
