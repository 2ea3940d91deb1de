include(dependencies.cmake)
find_package(Threads REQUIRED)  # For thread keys, which older C libraries keep apart.
get_filename_component(pocketfft_dir "${POCKETFFT_HEADER}" DIRECTORY)
get_filename_component(pocketfft_name "${POCKETFFT_HEADER}" NAME)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER core_sources EXCLUDE REGEX "^(api/|tests/|simd/kernels)")
add_library(voxgauge_core OBJECT ${core_sources})
target_include_directories(voxgauge_core PUBLIC . include)
# Most of a file's compile time goes into these.
target_precompile_headers(voxgauge_core PRIVATE
  <algorithm> <array> <cmath> <map> <memory> <optional> <span> <string> <vector>)
set(voxgauge_objects $<TARGET_OBJECTS:voxgauge_core>)

set(models_dir "${PROJECT_SOURCE_DIR}/src/voxgauge/models")
file(GLOB voxgauge_models CONFIGURE_DEPENDS "${models_dir}/*.vgm")
# For a source file that builds model files into the library.
function(voxgauge_embeds_models source)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${voxgauge_models}"
                              COMPILE_DEFINITIONS VOXGAUGE_MODELS="${models_dir}")
endfunction()
voxgauge_embeds_models(steps/screen.cpp)

# Compiles the kernels for one instruction set; the remaining arguments are its compiler flags.
function(voxgauge_add_kernels name source)
  add_library(voxgauge_${name} OBJECT ${source})
  target_include_directories(voxgauge_${name} PRIVATE .)
  target_include_directories(voxgauge_${name} SYSTEM PRIVATE "${XSIMD_INCLUDE_DIR}" "${pocketfft_dir}")
  target_compile_definitions(voxgauge_${name} PRIVATE
    VOXGAUGE_INSTRUCTION_SET=${name} VOXGAUGE_POCKETFFT_HEADER="${pocketfft_name}")
  target_compile_options(voxgauge_${name} PRIVATE -ffp-contract=fast ${ARGN})
  # GCC 12 warns about its own AVX-512 intrinsics, which start from undefined values on purpose,
  # and on Arm about a calling convention that changed in GCC 10.
  target_compile_options(voxgauge_${name} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized -Wno-psabi>)
  set(voxgauge_objects ${voxgauge_objects} $<TARGET_OBJECTS:voxgauge_${name}> PARENT_SCOPE)
endfunction()

voxgauge_add_kernels(baseline simd/kernels.cpp)  # SSE2 on x86-64, NEON on 64-bit Arm
if(VOXGAUGE_WIDE_KERNELS AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  voxgauge_add_kernels(avx2 simd/kernels.cpp -mavx2 -mfma)
  set(avx512 -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl -mfma)
  voxgauge_add_kernels(avx512 simd/kernels.cpp ${avx512})
  # Most AVX-512 processors can also multiply and add 16-bit pairs in one instruction.
  voxgauge_add_kernels(avx512_vnni simd/kernels_vnni.cpp ${avx512} -mavx512vnni)
  target_compile_definitions(voxgauge_core PRIVATE VOXGAUGE_X86)
endif()

# The whole core with its C++ interface, for the Python extension and the tests.
add_library(voxgauge_internal STATIC EXCLUDE_FROM_ALL ${voxgauge_objects})
target_include_directories(voxgauge_internal INTERFACE . include)
target_compile_definitions(voxgauge_internal INTERFACE VOXGAUGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(voxgauge_internal INTERFACE ${CMAKE_THREAD_LIBS_INIT})

add_subdirectory(api)
