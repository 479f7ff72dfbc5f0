# The tests of BUILD.bazel, for the builds that Bazel has no toolchain for: other compilers,
# sanitizers and the other architecture. Run them from the top of the checkout.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wno-psabi -ffp-contract=off)
include_directories(${PROJECT_SOURCE_DIR})
find_package(GTest REQUIRED)
find_library(PTHREADPOOL pthreadpool REQUIRED)

file(GLOB_RECURSE support CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC quern::static GTest::gtest_main ${PTHREADPOOL})
target_precompile_headers(test_support PRIVATE
  <gtest/gtest.h> <algorithm> <cmath> <complex> <functional> <numeric> <thread>)

# Builds bin/<the file's name>, as a part of the target `group`.
function(add_test_program source group library)
  cmake_path(GET source STEM name)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE ${library})
  target_precompile_headers(test_${name} REUSE_FROM test_support)
  set_target_properties(test_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY bin)
  add_dependencies(${group} test_${name})
endfunction()

add_custom_target(tests)
file(GLOB tests CONFIGURE_DEPENDS gen/*.cc init/*.cc ops/*.cc)
foreach(source ${tests})
  add_test_program(${source} tests test_support)
endforeach()

# The programs in simd/, and what they compile once for each ISA, with the library's options.
add_library(simd_support INTERFACE)
target_link_libraries(simd_support INTERFACE test_support)
file(GLOB_RECURSE probes CONFIGURE_DEPENDS simd/*.c)
if(probes)
  add_library(simd_probes STATIC ${probes})
  target_include_directories(simd_probes PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(simd_probes PRIVATE $<TARGET_PROPERTY:quern_objects,COMPILE_OPTIONS>)
  set_target_properties(simd_probes PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
  target_link_libraries(simd_support INTERFACE simd_probes)
endif()
file(GLOB_RECURSE tests CONFIGURE_DEPENDS simd/*.cc)
foreach(source ${tests})
  add_test_program(${source} tests simd_support)
endforeach()

add_custom_target(robustness)
file(GLOB trials CONFIGURE_DEPENDS robustness/*.cc)
add_library(trials OBJECT ${trials})
target_link_libraries(trials PUBLIC test_support)
target_precompile_headers(trials REUSE_FROM test_support)
target_link_options(trials INTERFACE LINKER:--wrap=quern_allocate,--wrap=quern_free)
add_test_program(robustness/programs/first_use.cc robustness trials)
add_test_program(robustness/programs/seeded_trials.cc robustness trials)

option(QUERN_FUZZER "Build the fuzzer. It needs Clang, with ASan and UBSan in the flags" OFF)
if(QUERN_FUZZER)
  # Coverage of the operators guides it. That of the kernels would only slow it.
  file(GLOB_RECURSE operators ${PROJECT_SOURCE_DIR}/src/ops/*.c)
  set_source_files_properties(${operators} DIRECTORY ${PROJECT_SOURCE_DIR} PROPERTIES
    COMPILE_OPTIONS
    "-gline-tables-only;-fsanitize=fuzzer-no-link,alignment,null,object-size,pointer-overflow")
  add_custom_target(fuzzer)
  add_test_program(robustness/programs/fuzzer.cc fuzzer trials)
  target_link_options(test_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
