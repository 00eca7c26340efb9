find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_compile_options($<$<CONFIG:Release>:-O1>)

file(GLOB sql_runner_sources CONFIGURE_DEPENDS sql/*.cc)
add_executable(bqemu_sql_tests ${sql_runner_sources})
target_compile_definitions(bqemu_sql_tests PRIVATE BQEMU_SQL_TESTS="${CMAKE_CURRENT_SOURCE_DIR}/sql")
target_link_libraries(bqemu_sql_tests PRIVATE bqemu::bqemu GTest::gtest)
add_test(NAME sql COMMAND bqemu_sql_tests --gtest_brief=1)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS *_test.cc queries/*.cc)
add_executable(bqemu_unit_tests ${unit_sources})
target_link_libraries(bqemu_unit_tests PRIVATE bqemu::testing GTest::gmock GTest::gtest_main)
add_test(NAME unit COMMAND bqemu_unit_tests --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

if(BQEMU_BUILD_CLI)
  add_subdirectory(fuzz)
endif()

foreach(suite cli package)
  add_test(NAME ${suite} COMMAND Python3::Interpreter -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR}/${suite} -p *_test.py)
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT "BQEMU_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
