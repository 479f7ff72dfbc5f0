# Gives quern_objects its cpuinfo: the parent project's, an installed one, or else a pinned download.
# Sets cpuinfo_library to the target to link, or cpuinfo_objects to the objects to take in.
set(cpuinfo_library "")
set(cpuinfo_objects "")

if(NOT QUERN_CPUINFO)
  target_compile_definitions(quern_objects PRIVATE QUERN_WITHOUT_CPUINFO)
  return()
endif()

if(NOT QUERN_FETCH_CPUINFO)
  include(${CMAKE_CURRENT_LIST_DIR}/find-cpuinfo.cmake)
endif()

if(TARGET cpuinfo::cpuinfo)
  set(cpuinfo_library cpuinfo::cpuinfo)
elseif(TARGET quern::cpuinfo)
  set(cpuinfo_library quern::cpuinfo)
else()
  message(STATUS "Fetching cpuinfo")
  include(FetchContent)
  # From the next commit, 7607ca5, cpuinfo_initialize crashes on AArch64 under qemu.
  # SOURCE_SUBDIR names no folder, so that it is added below, without its install rules.
  FetchContent_Declare(cpuinfo
    GIT_REPOSITORY https://github.com/pytorch/cpuinfo.git
    GIT_TAG 7364b490b5f78d58efe23ea76e74210fd6c3c76f
    SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(cpuinfo)
  set(CPUINFO_LIBRARY_TYPE static CACHE STRING "")
  set(CPUINFO_LOG_LEVEL none CACHE STRING "")
  foreach(part TOOLS UNIT_TESTS MOCK_TESTS BENCHMARKS PKG_CONFIG)
    set(CPUINFO_BUILD_${part} OFF CACHE BOOL "")
  endforeach()
  add_subdirectory(${cpuinfo_SOURCE_DIR} ${cpuinfo_BINARY_DIR} EXCLUDE_FROM_ALL)
  set_target_properties(cpuinfo PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  # It becomes part of both libraries, so that an install stands alone.
  set(cpuinfo_objects $<TARGET_OBJECTS:cpuinfo>)
  target_link_libraries(quern_objects PRIVATE cpuinfo)
endif()
target_link_libraries(quern_objects PRIVATE ${cpuinfo_library})
