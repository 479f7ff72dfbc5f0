# `tools/dev bench --against` builds this. It links no Quern: it loads two as it runs.
cmake_minimum_required(VERSION 3.21...3.31)
project(revision LANGUAGES CXX)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(revision ${sources})
target_compile_options(revision PRIVATE -std=c++17 -O1 -Wall -Wextra)
target_include_directories(revision PRIVATE ../../.. ../../../include)
target_link_libraries(revision PRIVATE ${CMAKE_DL_LIBS})
