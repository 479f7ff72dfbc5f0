cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(QUERN_SOURCE)
  add_subdirectory(${QUERN_SOURCE} quern EXCLUDE_FROM_ALL)
else()
  find_package(quern 1.0 REQUIRED)
endif()

foreach(kind quern static shared)
  add_executable(with_${kind} main.c)
  target_link_libraries(with_${kind} PRIVATE quern::${kind})
endforeach()
