// The command line.
#ifndef QUERN_EXAMPLES_WHISPER_ARGUMENTS_H
#define QUERN_EXAMPLES_WHISPER_ARGUMENTS_H

#include <quern.h>
#include <stdbool.h>

struct arguments {
  const char* audio;
  const char* model;
  enum quern_type weight_type;
  size_t threads;
  // NULL to detect it.
  const char* language;
  const char* task;
  bool prints_tokens;
};

struct arguments parse_arguments(int argc, char** argv);

#endif
