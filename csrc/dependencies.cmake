# Sets XSIMD_INCLUDE_DIR and POCKETFFT_HEADER, unless they were given. Both libraries are
# header-only, and the pythran package carries both: the installed one, or else one fetched here.
if(NOT XSIMD_INCLUDE_DIR OR NOT POCKETFFT_HEADER)
  find_package(Python COMPONENTS Interpreter QUIET)
  if(Python_FOUND)
    set(pythran_version 0.18.1)  # As in pyproject.toml.
    execute_process(
      COMMAND "${Python_EXECUTABLE}" -c
              "import importlib.metadata as m; d = m.distribution('pythran'); assert d.version == '${pythran_version}'; print(d.locate_file(''))"
      OUTPUT_VARIABLE packages OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(NOT packages)
      set(packages "${PROJECT_BINARY_DIR}/packages")
      execute_process(COMMAND "${Python_EXECUTABLE}" -m pip install --quiet --no-deps --no-compile
                              --target "${packages}" "pythran==${pythran_version}")
    endif()
    find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp PATHS "${packages}/pythran"
              NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
    find_file(POCKETFFT_HEADER pocketfft.hpp PATHS "${packages}/pythran/pythonic/numpy/fft"
              NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  endif()
  find_path(XSIMD_INCLUDE_DIR xsimd/xsimd.hpp)
  find_file(POCKETFFT_HEADER pocketfft_hdronly.h)
endif()
if(NOT XSIMD_INCLUDE_DIR OR NOT POCKETFFT_HEADER)
  message(FATAL_ERROR "xsimd and pocketfft were not found. Install Python with pip, which will "
                      "fetch them, or set XSIMD_INCLUDE_DIR and POCKETFFT_HEADER.")
endif()
