// Stands in for llvm::get_threadid, by the linker's --wrap, in programs that link LLVM statically.
//
// MLIR asks for the thread's id at every pass, and on Linux each answer is a system call. They come
// to 3% of the time of a small shader.

#include <cstdint>

uint64_t askForThreadId() asm("__real__ZN4llvm12get_threadidEv");
uint64_t getThreadId() asm("__wrap__ZN4llvm12get_threadidEv");

uint64_t getThreadId() {
  thread_local uint64_t id = askForThreadId();
  return id;
}
