#include "examples/whisper/generation.h"

#include <stdlib.h>
#include <string.h>

#include "examples/support/support.h"
#include "examples/whisper/folder.h"

static struct tokens read_tokens(struct json_file file, const char* key, size_t last_token) {
  const json_t* list = json_object_get(file.root, key);
  if (list != NULL && !json_is_null(list) && !json_is_array(list)) {
    fail("%s: expected a list for %s", file.path, key);
  }
  const size_t count = json_array_size(list);
  const struct tokens tokens = {allocate(count, sizeof(size_t)), count};
  for (size_t i = 0; i < count; i++) {
    tokens.ids[i] = to_integer(file, json_array_get(list, i), key, 0, last_token);
  }
  return tokens;
}

static void read_languages(struct json_file file, const char* wanted, size_t last_token,
                           struct generation* generation) {
  json_t* table = json_object_get(file.root, "lang_to_id");
  struct tokens* languages = &generation->languages;
  languages->ids = allocate(json_object_size(table), sizeof(size_t));
  generation->language_codes =
      allocate(json_object_size(table), sizeof *generation->language_codes);
  const char* name = NULL;
  json_t* id = NULL;
  json_object_foreach(table, name, id) {
    char* code = generation->language_codes[languages->count];
    if (sscanf(name, "<|%7[^|]", code) == 1 && (wanted == NULL || strcmp(code, wanted) == 0)) {
      languages->ids[languages->count++] = to_integer(file, id, name, 0, last_token);
    }
  }
  if (languages->count == 0) {
    fail("%s: lang_to_id has no language \"%s\". Its codes are such as en and fr", file.path,
         wanted != NULL ? wanted : "en");
  }
}

struct generation read_generation(const char* folder, const struct config* config,
                                  const char* language, const char* task) {
  const struct json_file file = open_json(folder, "generation_config.json");
  const size_t last_token = config->vocabulary_size - 1;
  struct generation generation = {0};
  generation.end = get_integer(file, "eos_token_id", 0, last_token);
  generation.start = get_integer(file, "decoder_start_token_id", 0, last_token);
  generation.no_timestamps = get_integer(file, "no_timestamps_token_id", 1, last_token);
  // The file does not name it, but every Whisper has it here.
  generation.no_speech = generation.no_timestamps - 1;
  generation.suppressed = read_tokens(file, "suppress_tokens", last_token);
  generation.suppressed_at_first = read_tokens(file, "begin_suppress_tokens", last_token);
  generation.max_length = config->decoder.positions;
  if (json_object_get(file.root, "max_length") != NULL) {
    const size_t stated = get_integer(file, "max_length", 5, INT32_MAX);
    generation.max_length = stated < generation.max_length ? stated : generation.max_length;
  }

  if (!json_is_false(json_object_get(file.root, "is_multilingual"))) {
    read_languages(file, language, last_token, &generation);
    const json_t* id = json_object_get(json_object_get(file.root, "task_to_id"), task);
    generation.task = to_integer(file, id, "the task in task_to_id", 0, last_token);
  } else if (language != NULL && strcmp(language, "en") != 0) {
    fail("%s: the model knows only English, and not \"%s\"", file.path, language);
  }
  close_json(file);
  return generation;
}

void delete_generation(struct generation generation) {
  free(generation.languages.ids);
  free(generation.language_codes);
  free(generation.suppressed.ids);
  free(generation.suppressed_at_first.ids);
}
