# Defines GTest::gtest_main: the installed one, or one built for this target from its source.
set(QUERN_GOOGLETEST_SOURCE "" CACHE PATH "A checkout of googletest, in place of an installed one")
if(NOT QUERN_GOOGLETEST_SOURCE)
  find_package(GTest REQUIRED)
  return()
endif()

# Its own build files do not know WASI.
set(folder ${QUERN_GOOGLETEST_SOURCE}/googletest)
add_library(gtest_main STATIC ${folder}/src/gtest-all.cc ${folder}/src/gtest_main.cc)
add_library(GTest::gtest_main ALIAS gtest_main)
target_include_directories(gtest_main SYSTEM PUBLIC ${folder}/include PRIVATE ${folder})
target_compile_options(gtest_main PRIVATE -w)
target_link_libraries(gtest_main PUBLIC ${system_libraries})
