cmake_minimum_required(VERSION 4.4)
project(embedding CXX)

# Either way gives the target bqemu::bqemu.
if(BQEMU_SOURCE)
  add_subdirectory(${BQEMU_SOURCE} bqemu)
else()
  find_package(bqemu REQUIRED)
endif()

add_executable(embedding main.cc)
target_link_libraries(embedding PRIVATE bqemu::bqemu)
