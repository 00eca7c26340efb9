cmake_minimum_required(VERSION 4.4)
project(orders_test CXX)

find_package(bqemu REQUIRED)
find_package(GTest REQUIRED)

add_executable(orders_test orders_test.cc)
target_link_libraries(orders_test PRIVATE bqemu::testing GTest::gmock GTest::gtest_main)
