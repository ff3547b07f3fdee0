# What find_package(Tepui) gives. docs/build-systems.md lists it.

get_filename_component(_tepui_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_tepui_prefix "${_tepui_prefix}/../../.." ABSOLUTE)
include("${CMAKE_CURRENT_LIST_DIR}/TepuiShaders.cmake")

function(_tepui_import target kind file)
  if(NOT TARGET ${target})
    add_library(${target} ${kind} IMPORTED)
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION "${_tepui_prefix}/lib/${file}"
      INTERFACE_INCLUDE_DIRECTORIES "${_tepui_prefix}/include")
  endif()
endfunction()

_tepui_import(Tepui::Tepui SHARED libtepui.so.0)
_tepui_import(Tepui::Dxil SHARED libtepui-dxil.so.0)
if(NOT TARGET Tepui::tepuic)
  add_executable(Tepui::tepuic IMPORTED GLOBAL)
  set_target_properties(Tepui::tepuic PROPERTIES IMPORTED_LOCATION "${_tepui_prefix}/bin/tepuic")
endif()

foreach(_tepui_component IN LISTS Tepui_FIND_COMPONENTS)
  if(NOT _tepui_component STREQUAL "MLIR" AND Tepui_FIND_REQUIRED_${_tepui_component})
    set(Tepui_NOT_FOUND_MESSAGE "Tepui has no component ${_tepui_component}, only MLIR.")
    set(Tepui_FOUND FALSE)
    return()
  endif()
endforeach()

if("MLIR" IN_LIST Tepui_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(MLIR CONFIG HINTS /usr/lib/llvm-22)
  if(NOT LLVM_VERSION_MAJOR EQUAL 22)
    set(Tepui_NOT_FOUND_MESSAGE
      "Tepui::MLIR needs MLIR 22, and ${MLIR_DIR} has ${LLVM_VERSION_MAJOR}. Tepui::Tepui takes MLIR text from any.")
    set(Tepui_FOUND FALSE)
    return()
  endif()
  # A program must hold one copy of MLIR, so this follows the host's choice.
  if(MLIR_LINK_MLIR_DYLIB)
    set(_tepui_mlir MLIR LLVM)
  else()
    set(_tepui_mlir MLIRAffineDialect MLIRBytecodeWriter MLIRControlFlowToSCF MLIRFuncDialect
      MLIRGPUDialect MLIRIndexDialect MLIRMathDialect MLIRParser MLIRPass
      MLIRSPIRVSerialization MLIRVectorDialect)
  endif()
  _tepui_import(Tepui::MLIR STATIC libTepuiMLIR.a)
  set_target_properties(Tepui::MLIR PROPERTIES
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${_tepui_prefix}/include;${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}"
    INTERFACE_LINK_LIBRARIES "${_tepui_mlir}")
  # With libLLVM.so, loading it on first use would not look in the program's own search path.
  _tepui_import(Tepui::OpenCL SHARED tepui/libTepuiOpenCL.so)
  set_target_properties(Tepui::OpenCL PROPERTIES
    IMPORTED_NO_SONAME TRUE
    INTERFACE_LINK_OPTIONS "-Wl,--no-as-needed")
  set(Tepui_MLIR_FOUND TRUE)
endif()
