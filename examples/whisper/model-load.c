// For madvise.
#define _DEFAULT_SOURCE  // NOLINT(bugprone-reserved-identifier)

#include <stdlib.h>
#include <sys/mman.h>

#include "examples/support/support.h"
#include "examples/whisper/model.h"

#define NAMES(...) ((const char* const[]){__VA_ARGS__, NULL})

// Aligned, so that no vector straddles two cache lines. Huge pages, for as much of it as fills
// them, spare the first window its page faults and every step its misses of the TLB.
static void* allocate_aligned(size_t size) {
  enum { huge_page = 2 << 20 };
  void* memory = NULL;
  if (posix_memalign(&memory, size >= huge_page ? huge_page : 64, size) != 0) {
    fail("out of memory");
  }
  if (size >= huge_page) {
    madvise(memory, size, MADV_HUGEPAGE);
  }
  return memory;
}

static struct linear load_projections(struct scope scope, const char* const* names, size_t width) {
  return load_linear(scope, names, width, width, quern_activation_none);
}

static struct scope enter_layer(struct scope stack, size_t number) {
  char name[32];
  snprintf(name, sizeof name, "layers.%zu", number);
  return enter_scope(stack, name);
}

static struct layer load_layer(struct scope scope, size_t width, size_t hidden) {
  const struct scope self = enter_scope(scope, "self_attn");
  struct layer layer = {.self_norm = load_norm(scope, "self_attn_layer_norm", width)};
  layer.self_queries_keys_values =
      load_projections(self, NAMES("q_proj", "k_proj", "v_proj"), width);
  layer.self_output = load_projections(self, NAMES("out_proj"), width);
  layer.hidden_norm = load_norm(scope, "final_layer_norm", width);
  layer.to_hidden = load_linear(scope, NAMES("fc1"), hidden, width, quern_activation_gelu);
  layer.from_hidden = load_linear(scope, NAMES("fc2"), width, hidden, quern_activation_none);
  return layer;
}

static void complete_decoder_layer(struct model* model, struct scope scope, struct layer* layer) {
  const struct scope cross = enter_scope(scope, "encoder_attn");
  const size_t width = model->config.decoder.width;
  layer->cross_norm = load_norm(scope, "encoder_attn_layer_norm", width);
  layer->cross_queries = load_projections(cross, NAMES("q_proj"), width);
  layer->cross_keys_values = load_projections(cross, NAMES("k_proj", "v_proj"), width);
  layer->cross_output = load_projections(cross, NAMES("out_proj"), width);
  layer->token_cache =
      allocate_aligned(model->config.decoder.positions * 3 * width * sizeof(float));
  layer->audio_cache =
      allocate_aligned(2 * audio_positions * width * size_of(model->audio_cache_type));
}

static struct quern_attention* create_attention(struct stack_config config, bool causal,
                                                enum quern_type key_value_type) {
  struct quern_attention_options options = quern_default_attention_options();
  options.heads = config.heads;
  options.depth = config.width / config.heads;
  options.causal = causal;
  options.key_value_type = key_value_type;
  struct quern_attention* op = NULL;
  check(quern_create_attention(&options, &op), "attention");
  return op;
}

static struct stack load_stack(struct scope scope, struct stack_config config, bool causal) {
  struct stack stack = {.config = config};
  stack.positions = read_tensor(find_tensor(scope.file, scope.name, "embed_positions.weight",
                                            (struct shape){{config.positions, config.width}}));
  stack.self_attention = create_attention(config, causal, quern_type_f32);
  stack.layers = allocate(config.layers, sizeof *stack.layers);
  for (size_t i = 0; i < config.layers; i++) {
    stack.layers[i] = load_layer(enter_layer(scope, i), config.width, config.hidden_width);
  }
  if (has_tensor(scope.file, enter_layer(scope, config.layers).name, "fc1.weight")) {
    fail("%s: the %s has more layers than config.json gives it", scope.file->path, scope.name);
  }
  stack.norm = load_norm(scope, "layer_norm", config.width);
  return stack;
}

static void load_encoder(struct model* model, struct scope scope) {
  const struct config* config = &model->config;
  const size_t width = config->encoder.width;
  struct quern_log_mel_options options = quern_whisper_log_mel_options(config->mel_count);
  options.layout = quern_mel_layout_frame_by_mel;
  check(quern_create_log_mel(&options, &model->log_mel), "log-mel");
  model->convolutions[0] = load_convolution(scope, "conv1", width, config->mel_count, 1);
  model->convolutions[1] = load_convolution(scope, "conv2", width, width, 2);
  model->encoder = load_stack(scope, config->encoder, false);
}

static void load_decoder(struct model* model, struct scope scope) {
  const struct stack_config config = model->config.decoder;
  const size_t tokens = model->config.vocabulary_size;
  model->embeddings = find_tensor(scope.file, scope.name, "embed_tokens.weight",
                                  (struct shape){{tokens, config.width}});
  model->to_logits =
      load_linear(scope, NAMES("embed_tokens"), tokens, config.width, quern_activation_none);
  model->decoder = load_stack(scope, config, true);
  model->audio_cache_type = scope.weight_type == quern_type_f32 ? quern_type_f32 : quern_type_f16;
  for (size_t i = 0; i < config.layers; i++) {
    complete_decoder_layer(model, enter_layer(scope, i), &model->decoder.layers[i]);
  }
  model->cross_attention = create_attention(config, false, model->audio_cache_type);
  const struct quern_convert_options convert = quern_default_convert_options();
  check(quern_create_convert(&convert, &model->to_audio_cache), "convert");
  const struct quern_binary_options add = quern_default_binary_options();
  check(quern_create_binary(&add, &model->add), "add");
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

struct model* load_model(const char* folder, const struct config* config,
                         enum quern_type weight_type, struct quern_threads threads) {
  struct model* model = allocate(1, sizeof *model);
  model->config = *config;
  model->runner.threads = threads;
  model->file = open_tensors(folder);
  // The decoder has the largest layer, which is held twice while it is packed. So it goes first.
  load_decoder(model, (struct scope){&model->file, weight_type, "decoder"});
  load_encoder(model, (struct scope){&model->file, weight_type, "encoder"});

  const size_t width = config->encoder.width;
  const size_t widest =
      larger(3 * width, larger(config->encoder.hidden_width, config->decoder.hidden_width));
  model->features = allocate_aligned(window_frames * config->mel_count * sizeof(float));
  model->state = allocate_aligned(audio_positions * width * sizeof(float));
  model->narrow = allocate_aligned(audio_positions * width * sizeof(float));
  model->wide = allocate_aligned(audio_positions * widest * sizeof(float));
  model->logits = allocate_aligned(config->vocabulary_size * sizeof(float));
  return model;
}

static void delete_stack(struct stack stack) {
  for (struct layer* layer = stack.layers; layer < stack.layers + stack.config.layers; layer++) {
    quern_delete_layer_norm(layer->self_norm.op);
    delete_linear(layer->self_queries_keys_values);
    delete_linear(layer->self_output);
    quern_delete_layer_norm(layer->hidden_norm.op);
    delete_linear(layer->to_hidden);
    delete_linear(layer->from_hidden);
    quern_delete_layer_norm(layer->cross_norm.op);
    delete_linear(layer->cross_queries);
    delete_linear(layer->cross_keys_values);
    delete_linear(layer->cross_output);
    free(layer->token_cache);
    free(layer->audio_cache);
  }
  free(stack.positions);
  quern_delete_attention(stack.self_attention);
  free(stack.layers);
  quern_delete_layer_norm(stack.norm.op);
}

void delete_model(struct model* model) {
  free(model->runner.workspace);
  close_tensors(model->file);
  quern_delete_log_mel(model->log_mel);
  quern_delete_conv1d(model->convolutions[0]);
  quern_delete_conv1d(model->convolutions[1]);
  delete_stack(model->encoder);
  delete_stack(model->decoder);
  quern_delete_attention(model->cross_attention);
  quern_delete_convert(model->to_audio_cache);
  quern_delete_binary(model->add);
  delete_linear(model->to_logits);
  free(model->features);
  free(model->state);
  free(model->narrow);
  free(model->wide);
  free(model->logits);
  free(model);
}
