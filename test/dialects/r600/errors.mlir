// RUN: tepui-opt %s --split-input-file --verify-diagnostics

r600.shader <{}> {
  // expected-error @+1 {{has no instruction FOO}}
  %a = r600.alu FOO()
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{has the wrong number of sources}}
  %a = r600.alu ADD(1)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{has too many sources}}
  r600.export(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{cannot leave a source out}}
  %a = r600.alu MOV(_)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{cannot take that source modifier}}
  %a = r600.alu NOT_INT(neg cb[0, 0]x)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{cannot take that output modifier}}
  %a = r600.alu MULADD_IEEE(1.0, 2.0, 3.0) scale 1
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{reads more constants than a group can}}
  %a = r600.alu MULADD(cb[0, 0]x, cb[0, 0]z, cb[0, 1]x)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{is not an instruction of cypress}}
  %a = r600.alu MUL_INT24(1, 1)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{expected a channel}}
  %a = r600.alu MOV(cb[0, 0])
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{expected a source}}
  %a = r600.alu MOV("one")
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{expected a place}}
  %a = r600.alu MOV(1) -> R128.x
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{has a malformed instruction}}
  %a = r600.fetch LD() mask 16
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{needs a result for each bit of its mask}}
  %a = r600.fetch LD() mask 3
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{can read that source only from a register}}
  r600.export(0.5)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{must name a register}}
  %a = r600.input() mask 1 base 124
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{may only be passed to a merge}}
  %a = r600.undef
  r600.export(%a)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{sets state that only ALU ops}}
  %a = r600.alu MOVA_INT(1) : () -> none
  r600.export() with(%a) : (none) -> ()
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{has no construct to end}}
  r600.break
}

// -----

// expected-error @+1 {{chip}}
r600.shader <{chip = "tahiti"}> {}

// -----

// expected-error @+1 {{holds an op of another dialect}}
r600.shader <{}> {
  %a = nir.undef : i32
}

// -----

r600.shader <{}> {
  %a = r600.alu MOV(1)
  // expected-error @+1 {{has more operands than sources}}
  r600.export() with(%a)
}

// -----

r600.shader <{}> {
  %a = r600.alu MOVA_INT(1) : () -> none
  // expected-error @+1 {{takes only i32 sources}}
  %b = r600.alu MOV(%a) : (none) -> i32
}

// -----

r600.shader <{}> {
  %r = r600.loop() : i32 {
    // expected-error @+1 {{passes 0 values to 1}}
    r600.break
  }
}

// -----

r600.shader <{}> {
  %p = r600.alu MOVA_INT(1) : () -> none
  // expected-error @+1 {{needs a predicate of its own}}
  r600.if %p { r600.yield } else { r600.yield }
}

// -----

r600.shader <{}> {
  %p = r600.alu PRED_SETE_INT(1, 0) : () -> none
  r600.control WAIT_ACK()
  // expected-error @+1 {{must follow the group of its predicate}}
  r600.if %p { r600.yield } else { r600.yield }
}

// -----

r600.shader <{arrays = 1}> {
  // expected-error @+1 {{can write an array only by a MOV to one channel}}
  r600.alu ADD(1, 2) mask 1 to_array 1
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{gives only one result}}
  %r:2 = r600.alu ADD(1, 2) mask 3
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{cannot give 'none'}}
  %r = r600.alu ADD(1, 2) : () -> none
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{gives only i32 results in a r600.shader}}
  %r = r600.alu ADD(1, 2) : () -> f32
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{has too many results}}
  %r:5 = r600.alu ADD(1, 2)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{names a constant, a parameter or an array that does not exist}}
  %r = r600.alu MOV(array[0]x)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{has a slot, a bank swizzle or a place that does not exist}}
  %r = r600.alu MOV(1) banks [6]
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{has a field that is out of range}}
  r600.export(0, 0, 0, 0) target 3
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{has too many sources or results}}
  r600.export(0, 0, 0, 0, 0)
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{is an instruction that has operands or a target}}
  r600.control JUMP()
}

// -----

r600.shader <{}> {
  // expected-error @+1 {{has a place that does not exist}}
  "r600.loop"() <{places = array<i32: 7>}> ({
    r600.break
  }) : () -> ()
}

// -----

r600.shader <{}> {
  %p = r600.alu PRED_SETE(0, 0) : () -> none
  // expected-error @+1 {{cannot have block arguments}}
  r600.if %p {
  ^bb0(%x: i32):
    r600.yield
  } else {
    r600.yield
  }
}

// -----

// expected-error @+1 {{has more registers or arrays than there are}}
r600.shader <{arrays = 124}> {
  r600.clause
}
