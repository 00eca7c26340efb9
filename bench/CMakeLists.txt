find_package(benchmark REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(bqemu_benchmarks ${sources})
target_link_libraries(bqemu_benchmarks PRIVATE bqemu::bqemu benchmark::benchmark_main)
