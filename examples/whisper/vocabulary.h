// From tokens to text.
#ifndef QUERN_EXAMPLES_WHISPER_VOCABULARY_H
#define QUERN_EXAMPLES_WHISPER_VOCABULARY_H

#include "examples/whisper/generation.h"

struct vocabulary {
  // The bytes of each token of text. One may start or end inside a character.
  char** pieces;
  size_t count;
};

// The first `count` tokens of vocab.json, or of tokenizer.json in a folder that has only that.
struct vocabulary read_vocabulary(const char* folder, size_t count);
void delete_vocabulary(struct vocabulary vocabulary);

// Prints the tokens' text as a line of UTF-8, with U+FFFD for bytes that make no character.
void print_text(const struct vocabulary* vocabulary, struct tokens tokens);

#endif
