cmake_minimum_required(VERSION 3.20)
project(LinalgCompiler C CXX)

# Links libMLIR.so, in place of MLIR's static libraries.
set(MLIR_LINK_MLIR_DYLIB ON)
find_package(Tepui 0.1 REQUIRED COMPONENTS MLIR)

add_executable(linalg-compiler linalg-compiler.cpp)
target_link_libraries(linalg-compiler PRIVATE Tepui::MLIR)
target_compile_definitions(linalg-compiler PRIVATE
  SCHEDULE="${CMAKE_CURRENT_SOURCE_DIR}/schedule.mlir")
