# The tests of BUILD.bazel, for the builds that Bazel has no toolchain for: other compilers,
# sanitizers and the other architecture. Run them from the top of the checkout.
enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wno-psabi -ffp-contract=off)
include_directories(${PROJECT_SOURCE_DIR})
find_package(GTest REQUIRED)
find_library(PTHREADPOOL pthreadpool REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC quern::static GTest::gtest_main ${PTHREADPOOL})
target_precompile_headers(test_support PRIVATE
  <gtest/gtest.h> <algorithm> <cmath> <complex> <functional> <numeric> <thread>)

file(GLOB tests CONFIGURE_DEPENDS gen/*.cc ops/*.cc)
foreach(source ${tests})
  cmake_path(GET source STEM name)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support)
  target_precompile_headers(test_${name} REUSE_FROM test_support)
  set_target_properties(test_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY bin)
endforeach()
