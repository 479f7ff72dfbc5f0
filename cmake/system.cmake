# What differs between systems. Sets library_kinds, and system_libraries to what they link.
set(library_kinds static shared)
set(system_libraries "")
set(system_flags "")

if(is_wasm)
  set(library_kinds static)
  # Given relaxed SIMD everywhere, Clang 22 turns a plain `a > b ? a : b` into a relaxed maximum,
  # which loses NaN. So only the kernels that ask for it have it.
  add_compile_options(-mno-relaxed-simd)
  if(QUERN_WASM STREQUAL simd)
    add_compile_options(-msimd128)
  elseif(QUERN_WASM STREQUAL relaxed)
    add_compile_options(-msimd128)
    add_compile_definitions(QUERN_RELAXED_SIMD)
  elseif(NOT QUERN_WASM STREQUAL scalar)
    message(FATAL_ERROR "QUERN_WASM must be scalar, simd or relaxed")
  endif()
elseif(MINGW AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  # GCC spills AVX registers with aligned moves, to a stack that it aligns to only 16 bytes.
  add_compile_options(-Wa,-muse-unaligned-vector-move)
elseif(NOT WIN32)
  set(THREADS_PREFER_PTHREAD_FLAG ON)
  find_package(Threads REQUIRED)
  set(system_libraries Threads::Threads m)
  set(system_flags "-pthread -lm")
endif()

if(MSVC)
  message(FATAL_ERROR "Quern needs GCC's dialect of C. Use clang, not cl or clang-cl, or MinGW.")
endif()

# Lists the functions that the headers mark QUERN_API, in a module definition file.
function(write_exports file)
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/quern/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(exports "")
  foreach(header ${headers})
    file(READ ${header} text)
    string(REGEX MATCHALL "\nQUERN_API [^(]*" declarations "${text}")
    list(TRANSFORM declarations REPLACE "^.*[ *\n](quern_[a-z0-9_]+)$" "  \\1\n")
    string(APPEND exports ${declarations})
  endforeach()
  file(CONFIGURE OUTPUT ${file} CONTENT "EXPORTS\n${exports}")
endfunction()

# Makes a shared library export the public functions alone.
function(choose_exports library)
  if(WIN32)
    # With a list, both libraries come from the same objects, and the static one exports nothing.
    write_exports(${PROJECT_BINARY_DIR}/quern.def)
    target_sources(${library} PRIVATE ${PROJECT_BINARY_DIR}/quern.def)
    target_compile_definitions(${library} INTERFACE QUERN_DLL)
    set_target_properties(${library} PROPERTIES PREFIX "")
    if(NOT MINGW)
      # Otherwise it and the static library would both be quern.lib.
      set_target_properties(${library} PROPERTIES IMPORT_SUFFIX .dll.lib)
    endif()
  elseif(APPLE)
    # All else has hidden visibility.
    target_link_options(${library} PRIVATE LINKER:-dead_strip)
  else()
    target_link_options(${library} PRIVATE LINKER:--gc-sections
      LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/exports.lds)
  endif()
endfunction()
