# Defines quern::cpuinfo if cpuinfo is installed. Its own package file is broken in Debian 12, in a
# way that find_package(QUIET) does not survive.
find_path(QUERN_CPUINFO_INCLUDE_DIR cpuinfo.h)
find_library(QUERN_CPUINFO_LIBRARY cpuinfo)
if(QUERN_CPUINFO_INCLUDE_DIR AND QUERN_CPUINFO_LIBRARY AND NOT TARGET quern::cpuinfo)
  add_library(quern::cpuinfo UNKNOWN IMPORTED)
  set_target_properties(quern::cpuinfo PROPERTIES
    IMPORTED_LOCATION ${QUERN_CPUINFO_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${QUERN_CPUINFO_INCLUDE_DIR})
endif()
