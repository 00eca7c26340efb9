# A layer includes only the layers before it here; .ci/check_layers.py reads this list.
set(BQEMU_LAYERS base syntax types metadata column storage catalog functions plan eval analyzer
    optimizer exec formats statements script)

file(GLOB api_sources CONFIGURE_DEPENDS *.cc)
add_library(bqemu STATIC ${api_sources})
add_library(bqemu::bqemu ALIAS bqemu)
target_compile_features(bqemu PUBLIC cxx_std_20)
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

if(BQEMU_BUILD_CLI)
  add_subdirectory(cli)
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/bqemu)
file(GLOB api_headers CONFIGURE_DEPENDS *.h)
install(TARGETS bqemu bqemu_dependencies EXPORT bqemu-targets)
install(FILES ${api_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bqemu)
install(DIRECTORY base types metadata DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/bqemu
        FILES_MATCHING PATTERN *.h)
install(EXPORT bqemu-targets NAMESPACE bqemu:: DESTINATION ${package_dir})
write_basic_package_version_file(bqemu-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES bqemu-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/bqemu-config-version.cmake
        DESTINATION ${package_dir})
