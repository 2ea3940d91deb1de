add_executable(core_test core_test.cpp)
target_link_libraries(core_test PRIVATE voxgauge_core)
add_test(NAME core COMMAND core_test "${PROJECT_SOURCE_DIR}/src/voxgauge/models")
