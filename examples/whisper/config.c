#include "examples/whisper/config.h"

#include <string.h>

#include "examples/support/support.h"
#include "examples/whisper/folder.h"

// Far beyond any Whisper's. The tensors' shapes must agree too, before any memory is taken.
enum { most_layers = 256, most_width = 1 << 16, most_tokens = 1 << 20 };

static void require_text(struct json_file file, const char* key, const char* expected) {
  const char* text = json_string_value(json_object_get(file.root, key));
  if (text == NULL || strcmp(text, expected) != 0) {
    fail("%s: this is not a Whisper model, whose %s is \"%s\"", file.path, key, expected);
  }
}

static size_t get_size(struct json_file file, const char* stack, const char* size, size_t most) {
  char key[64];
  snprintf(key, sizeof key, "%s_%s", stack, size);
  return get_integer(file, key, 1, most);
}

static struct stack_config read_stack(struct json_file file, const char* name, size_t positions) {
  struct stack_config stack = {.name = name, .positions = positions};
  stack.width = get_integer(file, "d_model", 1, most_width);
  stack.hidden_width = get_size(file, name, "ffn_dim", most_width);
  stack.layers = get_size(file, name, "layers", most_layers);
  stack.heads = get_size(file, name, "attention_heads", stack.width);
  if (stack.width % stack.heads != 0) {
    fail("%s: %s_attention_heads does not divide d_model", file.path, name);
  }
  return stack;
}

struct config read_config(const char* folder) {
  const struct json_file file = open_json(folder, "config.json");
  require_text(file, "model_type", "whisper");
  require_text(file, "activation_function", "gelu");
  if (json_is_false(json_object_get(file.root, "tie_word_embeddings"))) {
    fail("%s: tie_word_embeddings must be true, as in every Whisper", file.path);
  }
  struct config config;
  config.mel_count = get_integer(file, "num_mel_bins", 1, QUERN_MAX_MEL_COUNT);
  config.vocabulary_size = get_integer(file, "vocab_size", 1, most_tokens);
  config.encoder = read_stack(
      file, "encoder", get_integer(file, "max_source_positions", audio_positions, audio_positions));
  config.decoder =
      read_stack(file, "decoder", get_integer(file, "max_target_positions", 8, audio_positions));
  close_json(file);
  return config;
}
