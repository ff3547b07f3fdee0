// RUN: tepui-opt --dxil-legalize %s | FileCheck %s

nir.shader vertex "main" {
  // CHECK-DAG: %[[ZERO:.*]] = nir.const 0 : i32
  // CHECK-DAG: %[[ONES:.*]] = nir.const -1 : i32
  %out = nir.var location 0 : !nir.ptr<i32, output>
  %undefined = nir.undef : i32
  // CHECK: nir.store %{{.*}}, %[[ZERO]]
  nir.store %out, %undefined : !nir.ptr<i32, output>
  %i = nir.system_value vertex_index : i32
  %quotient = nir.udiv %i, %undefined : i32
  // CHECK-NEXT: nir.store %{{.*}}, %[[ONES]]
  nir.store %out, %quotient : !nir.ptr<i32, output>
  nir.return
}
