cmake_minimum_required(VERSION 3.21...3.31)

file(STRINGS include/quern/base.h version_lines REGEX "^#define QUERN_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . version)
project(quern VERSION ${version} LANGUAGES C
        DESCRIPTION "CPU microkernels for on-device inference")

option(BUILD_SHARED_LIBS "Make quern::quern the shared library, not the static one" OFF)
if(CMAKE_SYSTEM_NAME MATCHES "^(WASI|Emscripten)$")
  set(is_wasm ON)
  set(QUERN_WASM simd CACHE STRING "The WebAssembly that the engine must have: scalar, simd or relaxed")
  option(QUERN_WEB "Build the JavaScript package's modules" OFF)
else()
  set(is_wasm OFF)
endif()
include(CMakeDependentOption)
cmake_dependent_option(QUERN_CPUINFO "Read the CPU through cpuinfo" ON "NOT is_wasm" OFF)
option(QUERN_FETCH_CPUINFO "Fetch and build cpuinfo even if it is installed" OFF)
option(QUERN_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(QUERN_PYTHON "Build the Python package, as pip does" OFF)
option(QUERN_BENCH_WORKER "Build the program that bench/scaling/wasm_builds.py times" OFF)
option(QUERN_TESTS "Build the C++ tests" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/system.cmake)

# The glob and the options are those of tools/build.bzl, which gives the reasons.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
add_library(quern_objects OBJECT ${sources})
target_include_directories(quern_objects PRIVATE . include)
target_compile_options(quern_objects PRIVATE
  -O2 -fno-fast-math -fno-math-errno -ffp-contract=off
  -falign-loops=32 -ffunction-sections -fdata-sections
  -Wall -Wextra -Wmissing-prototypes -Wshadow -Wvla)
# A template's inline helpers are not all used by every variant, and only Clang minds.
list(FILTER sources INCLUDE REGEX /gen/)
set_source_files_properties(${sources} PROPERTIES
  COMPILE_OPTIONS $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-unused-function>)
set_target_properties(quern_objects PROPERTIES
  C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)

include(cmake/cpuinfo.cmake)

# quern::static and quern::shared, from one compilation.
foreach(kind ${library_kinds})
  string(TOUPPER ${kind} type)
  add_library(quern_${kind} ${type} $<TARGET_OBJECTS:quern_objects> ${cpuinfo_objects})
  add_library(quern::${kind} ALIAS quern_${kind})
  set_target_properties(quern_${kind} PROPERTIES OUTPUT_NAME quern EXPORT_NAME ${kind})
  target_include_directories(quern_${kind} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(quern_${kind} PRIVATE ${cpuinfo_library} ${system_libraries})
endforeach()
if(TARGET quern_shared)
  set_target_properties(quern_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  choose_exports(quern_shared)
endif()

add_library(quern INTERFACE)
add_library(quern::quern ALIAS quern)
if(BUILD_SHARED_LIBS AND TARGET quern_shared)
  target_link_libraries(quern INTERFACE quern_shared)
else()
  target_link_libraries(quern INTERFACE quern_static)
endif()

if(QUERN_INSTALL)
  include(cmake/install.cmake)
endif()
if(QUERN_PYTHON)
  add_subdirectory(python)
endif()
if(QUERN_WEB)
  add_subdirectory(web)
endif()
if(QUERN_BENCH_WORKER)
  add_subdirectory(bench/scaling/revision)
endif()
if(QUERN_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
