set(VOXGAUGE_PACKAGE_DIR "${PROJECT_SOURCE_DIR}/src/voxgauge" CACHE PATH "Where the extension goes")

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB bindings CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${bindings})
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${VOXGAUGE_PACKAGE_DIR}")
target_link_libraries(_core PRIVATE voxgauge_internal)
target_precompile_headers(_core PRIVATE <pybind11/numpy.h> <pybind11/pybind11.h> <pybind11/stl.h>)
target_compile_options(_core PRIVATE -Os)  # Glue only; this shortens the build.

# Beside the extension go the C library, under its soname since a wheel holds no links, and its header.
add_custom_target(bundle ALL
  COMMAND ${CMAKE_COMMAND} -E make_directory "${VOXGAUGE_PACKAGE_DIR}/lib" "${VOXGAUGE_PACKAGE_DIR}/include"
  COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:voxgauge>
          "${VOXGAUGE_PACKAGE_DIR}/lib/$<TARGET_SONAME_FILE_NAME:voxgauge>"
  COMMAND ${CMAKE_COMMAND} -E copy_if_different "${PROJECT_SOURCE_DIR}/csrc/include/voxgauge.h"
          "${VOXGAUGE_PACKAGE_DIR}/include")
add_dependencies(bundle voxgauge)
