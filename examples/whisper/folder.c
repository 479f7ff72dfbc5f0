#include "examples/whisper/folder.h"

#include <stdlib.h>
#include <string.h>

#include "examples/support/support.h"

char* path_in(const char* folder, const char* name) {
  const size_t size = strlen(folder) + strlen(name) + sizeof "/";
  char* path = allocate(size, 1);
  snprintf(path, size, "%s/%s", folder, name);
  return path;
}

struct json_file open_json(const char* folder, const char* name) {
  char* path = path_in(folder, name);
  size_t size = 0;
  uint8_t* text = read_file(path, &size);
  // Some editors start a file with a byte order mark.
  const size_t start = memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
  json_error_t error;
  json_t* root = json_loadb((const char*)text + start, size - start, 0, &error);
  free(text);
  if (root == NULL) {
    fail("%s: the file is cut short or damaged, in line %d: %s", path, error.line, error.text);
  }
  return (struct json_file){path, root};
}

void close_json(struct json_file file) {
  free(file.path);
  json_decref(file.root);
}

size_t to_integer(struct json_file file, const json_t* value, const char* name, size_t least,
                  size_t most) {
  const json_int_t number = json_integer_value(value);
  if (!json_is_integer(value) || number < (json_int_t)least || number > (json_int_t)most) {
    fail("%s: expected an integer from %zu to %zu for %s", file.path, least, most, name);
  }
  return (size_t)number;
}

size_t get_integer(struct json_file file, const char* key, size_t least, size_t most) {
  return to_integer(file, json_object_get(file.root, key), key, least, most);
}
