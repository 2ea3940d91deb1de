find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS module.cpp anique.cpp augmented.cpp dsp.cpp hmm.cpp net.cpp p563.cpp scoring.cpp)
target_link_libraries(_core PRIVATE voxgauge_core)
target_compile_options(_core PRIVATE -Os)  # Glue only; this shortens the build.
