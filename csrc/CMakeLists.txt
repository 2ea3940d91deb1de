include(dependencies.cmake)
get_filename_component(pocketfft_dir "${POCKETFFT_HEADER}" DIRECTORY)
get_filename_component(pocketfft_name "${POCKETFFT_HEADER}" NAME)

add_library(voxgauge_core OBJECT
  anique/anique_model.cpp
  anique/articulation.cpp
  anique/mutes.cpp
  anique/non_speech.cpp
  anique/transitions.cpp
  augmented/augmented_model.cpp
  augmented/features.cpp
  augmented/predistortion.cpp
  augmented/regressor.cpp
  base/scratch.cpp
  dsp/envelope.cpp
  dsp/filter.cpp
  dsp/gaps.cpp
  dsp/linear_prediction.cpp
  dsp/loudness_comparison.cpp
  dsp/matrix.cpp
  dsp/modulation_spectrum.cpp
  dsp/resampler.cpp
  dsp/spectrogram.cpp
  dsp/speech_level.cpp
  dsp/srmr.cpp
  dsp/voice_activity.cpp
  hmm/bark_features.cpp
  hmm/hmm_model.cpp
  hmm/markov_model.cpp
  inspection/bandwidth.cpp
  inspection/clipping.cpp
  inspection/conversation.cpp
  inspection/dropouts.cpp
  inspection/noise.cpp
  inspection/screen.cpp
  model/calibrated_model.cpp
  model/model.cpp
  model/model_file.cpp
  net/excitation.cpp
  net/layer.cpp
  net/network.cpp
  net/neural_model.cpp
  net/perceptron.cpp
  net/spectra.cpp
  p563/analyser.cpp
  p563/interruptions.cpp
  p563/line_spectra.cpp
  p563/local_noise.cpp
  p563/multiplicative_noise.cpp
  p563/p563_model.cpp
  p563/periodicity.cpp
  p563/pitch.cpp
  p563/pseudo_reference.cpp
  p563/signals.cpp
  p563/speech_statistics.cpp
  p563/static_noise.cpp
  p563/vocal_tract.cpp
  scoring/judge.cpp
  scoring/methods.cpp
  scoring/pool.cpp
  scoring/samples.cpp
  scoring/score.cpp
  scoring/stream.cpp
  scoring/timeline.cpp
  simd/dispatch.cpp)
target_include_directories(voxgauge_core PUBLIC .)
set(voxgauge_objects $<TARGET_OBJECTS:voxgauge_core>)

set(models_dir "${PROJECT_SOURCE_DIR}/src/voxgauge/models")
file(GLOB voxgauge_models CONFIGURE_DEPENDS "${models_dir}/*.vgm")
target_compile_definitions(voxgauge_core PUBLIC VOXGAUGE_MODELS="${models_dir}")
set_source_files_properties(inspection/screen.cpp PROPERTIES OBJECT_DEPENDS "${voxgauge_models}")

# Compiles the kernels for one instruction set; the remaining arguments are its compiler flags.
function(voxgauge_add_kernels name)
  add_library(voxgauge_${name} OBJECT simd/kernels.cpp)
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

voxgauge_add_kernels(baseline)  # SSE2 on x86-64, NEON on 64-bit Arm
if(VOXGAUGE_WIDE_KERNELS AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  voxgauge_add_kernels(avx2 -mavx2 -mfma)
  voxgauge_add_kernels(avx512 -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl -mfma)
  target_compile_definitions(voxgauge_core PRIVATE VOXGAUGE_X86)
endif()

# The whole core with its C++ interface, for the Python extension and the tests.
add_library(voxgauge_internal STATIC EXCLUDE_FROM_ALL ${voxgauge_objects})
target_include_directories(voxgauge_internal INTERFACE .)

add_subdirectory(api)
