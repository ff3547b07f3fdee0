#include "real.h"

kernel void add(global real *sum, global const real *term) {
  sum[get_global_id(0)] += term[get_global_id(0)];
}

kernel void scale(global real *values, real factor) { values[get_global_id(0)] *= factor; }
