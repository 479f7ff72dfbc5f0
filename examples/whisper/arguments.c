#include "examples/whisper/arguments.h"

#include <getopt.h>
#include <stdlib.h>

#include "examples/support/support.h"

static const char usage[] =
    "Usage: transcribe --model FOLDER [OPTION...] AUDIO\n"
    "\n"
    "  --model FOLDER   A Whisper, as Hugging Face publishes it.\n"
    "  --weights TYPE   f32, f16 or int8. The default is f32.\n"
    "  --threads N      The default is 1.\n"
    "  --language CODE  Such as en or fr. The default is to detect it.\n"
    "  --translate      Print the words in English.\n"
    "  --tokens         Print the tokens' numbers in place of the words.";

static enum quern_type parse_weights(const char* text) {
  if (strcmp(text, "f32") == 0) {
    return quern_type_f32;
  }
  if (strcmp(text, "f16") == 0) {
    return quern_type_f16;
  }
  if (strcmp(text, "int8") != 0) {
    fail("--weights takes f32, f16 or int8, and not \"%s\"", text);
  }
  return quern_type_i8;
}

static size_t parse_threads(const char* text) {
  char* end = NULL;
  const long count = strtol(text, &end, 10);
  if (*end != 0 || count < 1 || count > QUERN_MAX_THREADS) {
    fail("--threads takes a number from 1 to %d, and not \"%s\"", QUERN_MAX_THREADS, text);
  }
  return (size_t)count;
}

struct arguments parse_arguments(int argc, char** argv) {
  static const struct option options[] = {
      {"model", required_argument, NULL, 'm'},   {"weights", required_argument, NULL, 'w'},
      {"threads", required_argument, NULL, 'j'}, {"language", required_argument, NULL, 'l'},
      {"translate", no_argument, NULL, 'e'},     {"tokens", no_argument, NULL, 't'},
      {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0},
  };
  struct arguments arguments = {.weight_type = quern_type_f32, .threads = 1, .task = "transcribe"};
  for (int option = 0; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    switch (option) {
      case 'm':
        arguments.model = optarg;
        break;
      case 'w':
        arguments.weight_type = parse_weights(optarg);
        break;
      case 'j':
        arguments.threads = parse_threads(optarg);
        break;
      case 'l':
        arguments.language = optarg;
        break;
      case 'e':
        arguments.task = "translate";
        break;
      case 't':
        arguments.prints_tokens = true;
        break;
      case 'h':
        puts(usage);
        close_output(stdout, "the standard output");
        exit(EXIT_SUCCESS);
      default:
        fail("%s", usage);
    }
  }
  if (arguments.model == NULL || optind + 1 != argc) {
    fail("%s", usage);
  }
  arguments.audio = argv[optind];
  return arguments;
}
