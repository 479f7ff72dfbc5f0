#include "examples/whisper/vocabulary.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unistr.h>

#include "examples/support/support.h"
#include "examples/whisper/folder.h"

static bool exists(const char* folder, const char* name) {
  char* path = path_in(folder, name);
  const bool found = access(path, F_OK) == 0;
  free(path);
  return found;
}

// The files spell a byte as its Latin-1 character. Those that do not print, which are 0 to 32,
// 127 to 160 and 173, take the characters from 256 on.
static char* unspell(const char* spelling) {
  char* bytes = allocate(strlen(spelling) + 1, 1);
  const uint8_t* next = (const uint8_t*)spelling;
  ucs4_t c = 0;
  for (char* byte = bytes; (next = u8_next(&c, next)) != NULL; byte++) {
    *byte = (char)(c < 256 ? c : c <= 256 + 32 ? c - 256 : c <= 289 + 33 ? c - 289 + 127 : 173);
  }
  return bytes;
}

struct vocabulary read_vocabulary(const char* folder, size_t count) {
  const bool is_nested = !exists(folder, "vocab.json") && exists(folder, "tokenizer.json");
  const struct json_file file = open_json(folder, is_nested ? "tokenizer.json" : "vocab.json");
  json_t* table =
      is_nested ? json_object_get(json_object_get(file.root, "model"), "vocab") : file.root;
  char** pieces = allocate(count, sizeof *pieces);
  const char* spelling = NULL;
  json_t* value = NULL;
  json_object_foreach(table, spelling, value) {
    // The end of the text is listed too.
    const size_t id = to_integer(file, value, "each token of this model", 0, count);
    if (id < count && pieces[id] == NULL) {
      pieces[id] = unspell(spelling);
    }
  }
  for (size_t id = 0; id < count; id++) {
    if (pieces[id] == NULL) {
      fail("%s: token %zu is missing, of the %zu that generation_config.json implies", file.path,
           id, count);
    }
  }
  close_json(file);
  return (struct vocabulary){pieces, count};
}

void delete_vocabulary(struct vocabulary vocabulary) {
  for (size_t id = 0; id < vocabulary.count; id++) {
    free(vocabulary.pieces[id]);
  }
  free(vocabulary.pieces);
}

void print_text(const struct vocabulary* vocabulary, struct tokens tokens) {
  uint8_t* bytes = NULL;
  size_t size = 0;
  for (size_t i = 0; i < tokens.count; i++) {
    const char* piece = tokens.ids[i] < vocabulary->count ? vocabulary->pieces[tokens.ids[i]] : "";
    const size_t length = strlen(piece);
    bytes = reallocate(bytes, size + length + 1);
    memcpy(bytes + size, piece, length + 1);
    size += length;
  }
  for (size_t i = size != 0 && bytes[0] == ' '; i < size;) {
    ucs4_t character = 0;
    uint8_t encoded[4];
    i += u8_mbtouc(&character, bytes + i, size - i);
    fwrite(encoded, 1, u8_uctomb(encoded, character, sizeof encoded), stdout);
  }
  putchar('\n');
  free(bytes);
}
