find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
pybind11_add_module(_native NO_EXTRAS ${sources})
target_compile_definitions(_native PRIVATE BQEMU_VERSION="${PROJECT_VERSION}")
target_compile_options(_native PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(_native PRIVATE bqemu_cli_commands)
install(TARGETS _native DESTINATION bqemu COMPONENT python)
