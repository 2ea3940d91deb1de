# The C library: voxgauge::voxgauge is shared, and voxgauge::static is the same code as an archive.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(GLOB api_sources CONFIGURE_DEPENDS *.cpp)
add_library(voxgauge_api OBJECT ${api_sources})
target_link_libraries(voxgauge_api PRIVATE voxgauge_core)
target_compile_definitions(voxgauge_api PRIVATE VOXGAUGE_VERSION="${PROJECT_VERSION}")
voxgauge_embeds_models(model.cpp)
# A method's shipped model is the file METHOD-N.vgm with the highest N, as it is in Python.
foreach(method neural p563 anique augmented hmm)
  set(files ${voxgauge_models})
  list(FILTER files INCLUDE REGEX "/${method}-[0-9]+\\.vgm$")
  list(SORT files COMPARE NATURAL)
  list(GET files -1 file)
  get_filename_component(id "${file}" NAME_WE)
  set_property(SOURCE model.cpp APPEND PROPERTY COMPILE_DEFINITIONS VOXGAUGE_ID_${method}="${id}")
endforeach()

add_library(voxgauge SHARED)
add_library(voxgauge_static STATIC)
foreach(library voxgauge voxgauge_static)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:voxgauge_api> ${voxgauge_objects})
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(voxgauge::voxgauge ALIAS voxgauge)
add_library(voxgauge::static ALIAS voxgauge_static)
# SOVERSION changes only if a program built against an earlier header could stop working.
set_target_properties(voxgauge PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(voxgauge_static PROPERTIES OUTPUT_NAME voxgauge EXPORT_NAME static)
if(NOT APPLE)  # Hidden visibility does not cover the standard library's templates.
  target_link_options(voxgauge PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

# A project in plain C does not link the C++ runtime by itself.
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
target_link_libraries(voxgauge PRIVATE ${CMAKE_THREAD_LIBS_INIT})
target_link_libraries(voxgauge_static INTERFACE ${runtime} ${CMAKE_THREAD_LIBS_INIT})
list(TRANSFORM runtime PREPEND -l)
list(APPEND runtime ${CMAKE_THREAD_LIBS_INIT})
list(JOIN runtime " " pc_runtime)
file(RELATIVE_PATH pc_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
configure_file(voxgauge.pc.in voxgauge.pc @ONLY)
write_basic_package_version_file(voxgaugeConfigVersion.cmake COMPATIBILITY SameMajorVersion)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/voxgauge")
install(TARGETS voxgauge voxgauge_static EXPORT voxgaugeConfig)
install(EXPORT voxgaugeConfig NAMESPACE voxgauge:: DESTINATION "${package_dir}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/voxgaugeConfigVersion.cmake" DESTINATION "${package_dir}")
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/voxgauge.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES ../include/voxgauge.h TYPE INCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" "${PROJECT_SOURCE_DIR}/NOTICE"
        DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/voxgauge")
