# Alone, this builds the timer of `tools/dev bench --against`, which links no Quern and loads two as
# it runs. Under the top build, with QUERN_BENCH_WORKER, it builds the same cases into a worker.
cmake_minimum_required(VERSION 3.21...3.31)
project(revision LANGUAGES CXX)

add_compile_options(-std=c++17 -O1 -Wall -Wextra)
include_directories(../../.. ../../../include)
file(GLOB cases CONFIGURE_DEPENDS *.cc)
list(FILTER cases EXCLUDE REGEX "/(main|worker).cc$")

if(PROJECT_IS_TOP_LEVEL)
  add_executable(revision main.cc ${cases})
  target_link_libraries(revision PRIVATE ${CMAKE_DL_LIBS})
else()
  add_executable(worker worker.cc ${cases})
  target_compile_definitions(worker PRIVATE QUERN_BENCH_LINKED)
  target_link_libraries(worker PRIVATE quern::static)
endif()
