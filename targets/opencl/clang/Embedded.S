// The files that the front end carries, so that it needs none at run time. A zero follows each.

.macro embed name, file
  .globl \name, \name\()End
  .hidden \name, \name\()End
  .balign 4
\name:
  .incbin "\file"
\name\()End:
  .byte 0
.endm

.section .rodata
embed kLibclc, LIBCLC
embed kOpenClHeader, OPENCL_HEADER

.section .note.GNU-stack, "", %progbits
