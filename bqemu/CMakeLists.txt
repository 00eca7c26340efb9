# A layer includes only the layers before it here; .ci/check_layers.py reads this list.
set(BQEMU_LAYERS base syntax types metadata column storage catalog functions plan eval analyzer
    optimizer exec formats statements script)

# Likewise for the front ends, which otherwise see only the public API and formats.
set(BQEMU_FRONT_ENDS mock testing compare server cli python)

file(GLOB api_sources CONFIGURE_DEPENDS *.cc)
add_library(bqemu STATIC ${api_sources})
add_library(bqemu::bqemu ALIAS bqemu)
target_compile_features(bqemu PUBLIC cxx_std_23)
target_include_directories(bqemu PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(bqemu PUBLIC bqemu_dependencies)

foreach(layer IN LISTS BQEMU_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cc)
  add_library(bqemu_${layer} OBJECT ${sources})
  target_include_directories(bqemu_${layer} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(bqemu_${layer} PRIVATE bqemu_dependencies)
  target_sources(bqemu PRIVATE $<TARGET_OBJECTS:bqemu_${layer}>)
endforeach()

# These layers walk trees rather than rows: more optimization costs build time and gains nothing.
foreach(layer syntax metadata catalog plan analyzer optimizer statements script)
  target_compile_options(bqemu_${layer} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()

# A library of the sources in `folder`, which links the further arguments.
function(bqemu_add_front_end name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX /main.cc$)
  add_library(bqemu_${name} STATIC ${sources})
  add_library(bqemu::${name} ALIAS bqemu_${name})
  set_target_properties(bqemu_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_options(bqemu_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(bqemu_${name} PUBLIC bqemu ${ARGN})
endfunction()

bqemu_add_front_end(mock mock)
bqemu_add_front_end(testing testing bqemu_mock)
if(BQEMU_BUILD_CLI)
  bqemu_add_front_end(compare compare)
  bqemu_add_front_end(server server)
  add_subdirectory(cli)
endif()
if(SKBUILD)
  add_subdirectory(python)
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bqemu)
file(GLOB api_headers CONFIGURE_DEPENDS *.h)
install(FILES mock/mock.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bqemu/mock)
install(FILES testing/gtest.h testing/row_diff.h testing/test_file.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bqemu/testing)
install(TARGETS bqemu bqemu_mock bqemu_testing bqemu_dependencies EXPORT bqemu-targets)
install(FILES ${api_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bqemu)
install(DIRECTORY base types metadata DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bqemu
        FILES_MATCHING PATTERN *.h)
install(EXPORT bqemu-targets NAMESPACE bqemu:: DESTINATION ${package_dir})
write_basic_package_version_file(bqemu-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES bqemu-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/bqemu-config-version.cmake
        DESTINATION ${package_dir})
