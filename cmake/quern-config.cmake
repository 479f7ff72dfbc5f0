include(CMakeFindDependencyMacro)
if(NOT CMAKE_SYSTEM_NAME MATCHES "^(Windows|WASI|Emscripten)$")
  find_dependency(Threads)
endif()
# Only quern::static links quern::cpuinfo, and only if Quern was built against an installed one.
include("${CMAKE_CURRENT_LIST_DIR}/find-cpuinfo.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/quern-targets.cmake")
