# The JavaScript package's two .wasm files, for this build's QUERN_WASM. tools/web.sh gathers them.

# add_module(NAME GLUE file... HEADERS header...) exports the glue, and the headers' operators.
function(add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "GLUE;HEADERS")
  set(exports quern_initialize quern_status_string quern_list_extension_names)
  foreach(header ${_HEADERS})
    set(header ${PROJECT_SOURCE_DIR}/include/quern/${header}.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} text)
    string(REGEX MATCHALL "\nQUERN_API (enum quern_status|void) [a-z0-9_]+" functions "${text}")
    list(TRANSFORM functions REPLACE "^.* " "")
    list(APPEND exports ${functions})
  endforeach()
  # JavaScript calls their batched or typed forms.
  list(FILTER exports EXCLUDE REGEX "_(run_(stft|log_mel|mfcc|resample)|push_resample_stream)$")
  list(TRANSFORM exports PREPEND LINKER:--export=)
  list(TRANSFORM _GLUE PREPEND glue/)

  add_executable(web_${name} glue/base.c glue/math.c ${_GLUE})
  set_target_properties(web_${name} PROPERTIES OUTPUT_NAME ${name}.${QUERN_WASM} SUFFIX .wasm)
  target_include_directories(web_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(web_${name} PRIVATE -Oz -Wall -Wextra)
  target_link_libraries(web_${name} PRIVATE quern::static)
  # With the stack first, its overflow traps and overwrites nothing.
  target_link_options(web_${name} PRIVATE -mexec-model=reactor ${exports}
    LINKER:--strip-all,--compress-relocations,--stack-first,-z,stack-size=262144)
endfunction()

# The optimiser makes calls of these functions itself, so they must be there when it has finished.
set_source_files_properties(glue/math.c PROPERTIES COMPILE_OPTIONS "-fno-builtin;-fno-lto")

set(audio_headers log-mel mfcc micro-frontend resample stft)
add_module(audio GLUE audio.c HEADERS ${audio_headers})

# The audio module has a budget, so it takes its own copy of all but the kernels, compiled for size.
# The microfrontend keeps its scalar variant, for short windows.
set(src ${PROJECT_SOURCE_DIR}/src)
file(GLOB getters CONFIGURE_DEPENDS ${src}/init/gen/[fu]32_*-getters.c)
file(GLOB operators CONFIGURE_DEPENDS
  ${src}/ops/audio/*.c ${src}/ops/common/*.c ${src}/ukernels/audio/*/*.c
  ${src}/base/*.c ${src}/init/cpu*.c ${src}/init/dispatch.c ${src}/init/select.c)
list(FILTER operators EXCLUDE REGEX basis-stft)
set_source_files_properties(${getters} PROPERTIES
  COMPILE_OPTIONS "-include;${CMAKE_CURRENT_SOURCE_DIR}/glue/without-scalar.h")
target_sources(web_audio PRIVATE ${getters} ${operators})
target_compile_options(web_audio PRIVATE -flto -fno-math-errno -ffp-contract=off)

add_module(quern GLUE audio.c images.c int8.c layers.c HEADERS ${audio_headers}
  activation-layer attention binary conv-transpose2d conv1d conv2d convert fully-connected gemm
  int8-binary int8-conv2d int8-fully-connected int8-pooling int8-quantize int8-softmax int8-table
  lstm norm pooling preprocess quantized-fully-connected resize rotary softmax transpose upsample
  weight-formats)
add_custom_target(web DEPENDS web_audio web_quern)
