cmake_minimum_required(VERSION 3.20)
project(LinkShaders C)
find_package(Tepui 0.1 REQUIRED)

# Tepui::Tepui has the same API, with every input and target.
add_executable(link-shaders link-shaders.c)
target_link_libraries(link-shaders PRIVATE Tepui::Dxil)

# Something to give it.
find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)
foreach(stage vert frag)
  set(glsl "${CMAKE_CURRENT_SOURCE_DIR}/../shaders/lighting.${stage}")
  set(binary "${CMAKE_CURRENT_BINARY_DIR}/lighting.${stage}.spv")
  add_custom_command(OUTPUT "${binary}" DEPENDS "${glsl}" VERBATIM
    COMMAND "${GLSLANG}" -V --quiet "${glsl}" -o "${binary}")
  list(APPEND spirv "${binary}")
endforeach()

# The same work at build time, into shaders/lighting.
tepui_add_shaders(lighting SOURCES ${spirv} LINK REFLECT FLAGS --flip-y always)
