cmake_minimum_required(VERSION 4.4)
project(bqemu VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "A local BigQuery scripting emulator")

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "bqemu needs GCC 16, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name another compiler in CXX, and configure with --fresh.")
endif()

option(BQEMU_BUILD_CLI "Build the bqemu command" ${PROJECT_IS_TOP_LEVEL})
option(BQEMU_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(BQEMU_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(BQEMU_STATIC_DEPENDENCIES "Prefer static libraries, so that programs start faster"
       ${PROJECT_IS_TOP_LEVEL})
set(BQEMU_SANITIZE "" CACHE STRING "With Clang: address (ASan, UBSan and the fuzzers) or thread")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  find_program(BQEMU_CCACHE ccache)
  if(BQEMU_CCACHE)
    # With relative paths, every checkout and the wheel's build share one cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${BQEMU_CCACHE})
  endif()
  find_program(BQEMU_MOLD mold)
  if(BQEMU_MOLD)
    set(CMAKE_LINKER_TYPE MOLD)
  endif()
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# There are no modules, and a scan for them would preprocess every file twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The library also goes into shared objects, such as the Python module, but exports nothing there.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Designated initializers leave out fields on purpose.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wno-missing-field-initializers)

if(BQEMU_SANITIZE STREQUAL "thread")
  add_compile_options(-gline-tables-only -fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(BQEMU_SANITIZE STREQUAL "address")
  add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link
    -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
add_subdirectory(third_party)
add_subdirectory(bqemu)
if(BQEMU_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tools)
endif()
if(BQEMU_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
