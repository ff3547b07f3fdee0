// RUN: tepui-opt %s --r600-link --verify-diagnostics

nir.shader fragment "main" {
  nir.return
}
// expected-error @+1 {{linked shaders must be in the order of their stages}}
nir.shader vertex "main" {
  nir.return
}
