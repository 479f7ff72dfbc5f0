// The files of a model's folder. Whatever is wrong with one gets a message that names it.
#ifndef QUERN_EXAMPLES_WHISPER_FOLDER_H
#define QUERN_EXAMPLES_WHISPER_FOLDER_H

#include <jansson.h>

// Release with free().
char* path_in(const char* folder, const char* name);

struct json_file {
  char* path;
  json_t* root;
};

struct json_file open_json(const char* folder, const char* name);
void close_json(struct json_file file);

// A value of the file, which must be an integer from `least` to `most`. `name` is for the message.
size_t to_integer(struct json_file file, const json_t* value, const char* name, size_t least,
                  size_t most);

// The same for a member of the file's root.
size_t get_integer(struct json_file file, const char* key, size_t least, size_t most);

#endif
