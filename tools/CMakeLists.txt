add_executable(bqemu_list_functions list_functions.cc)
target_link_libraries(bqemu_list_functions PRIVATE bqemu::bqemu)

add_test(NAME functions_page
  COMMAND sh -c "\"$0\" | diff -u docs/functions.md -" $<TARGET_FILE:bqemu_list_functions>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
