find_package(CLI11 REQUIRED)
bqemu_add_front_end(cli_commands ${CMAKE_CURRENT_SOURCE_DIR}
  bqemu_testing bqemu_compare bqemu_server bqemu_line_editing CLI11::CLI11)
target_compile_definitions(bqemu_cli_commands PRIVATE BQEMU_VERSION="${PROJECT_VERSION}")

if(NOT SKBUILD)
  add_executable(bqemu_cli main.cc)
  set_target_properties(bqemu_cli PROPERTIES OUTPUT_NAME bqemu)
  target_link_libraries(bqemu_cli PRIVATE bqemu_cli_commands)
  install(TARGETS bqemu_cli)
endif()
