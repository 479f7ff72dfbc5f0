# The Python package. It is laid out whole in this build folder, where stubgen imports it.
enable_language(CXX)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/quern)
file(GLOB python_files CONFIGURE_DEPENDS quern/*.py quern/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file ${python_files})
  configure_file(${file} ${package}/ COPYONLY)
endforeach()

file(GLOB peak_loops CONFIGURE_DEPENDS src/peaks/gen/*.c)
add_library(quern_peaks OBJECT ${peak_loops})
target_include_directories(quern_peaks PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(quern_peaks PRIVATE $<TARGET_PROPERTY:quern_objects,COMPILE_OPTIONS>)
set_target_properties(quern_peaks PROPERTIES
  C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)

file(GLOB_RECURSE bindings CONFIGURE_DEPENDS src/*.cc)
# With a domain, the types of functions that quern/_pickling.py registers are no other module's.
nanobind_add_module(_core NB_DOMAIN quern NB_SUPPRESS_WARNINGS ${bindings})
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(_core PRIVATE -Wall -Wextra -ffp-contract=off)
target_link_libraries(_core PRIVATE quern::static quern_peaks Python::NumPy Threads::Threads)
# With a generator expression, no generator adds a folder for the configuration.
set_target_properties(_core PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF
                                       LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
if(NOT APPLE AND NOT WIN32)
  # Another copy of Quern in the process must not stand in for this one. Those two systems bind
  # a module's own symbols as they link it.
  target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
endif()

nanobind_add_stub(quern_stub MODULE quern._core OUTPUT ${package}/_core.pyi
                  PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS _core)

install(TARGETS _core DESTINATION quern)
install(FILES ${package}/_core.pyi DESTINATION quern)
