add_executable(core_test core_test.cpp)
target_link_libraries(core_test PRIVATE voxgauge_core)

file(GLOB models CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/voxgauge/models/*.vgm")
foreach(model IN LISTS models)
  get_filename_component(id "${model}" NAME_WE)
  add_test(NAME ${id} COMMAND core_test "${model}" 1)
  add_test(NAME ${id}-hour COMMAND core_test "${model}" 60)
endforeach()
