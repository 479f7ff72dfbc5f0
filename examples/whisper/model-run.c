#include "examples/support/support.h"
#include "examples/whisper/model.h"

// Heads that lie side by side, as a linear layer leaves them.
static struct heads heads_in_rows(struct stack_config config, const float* data, size_t rows,
                                  size_t row_stride) {
  return (struct heads){data, rows, {0, config.width / config.heads, row_stride}};
}

// Of the 2·heads in a layer's audio cache, which has the keys and then the values.
static char* cached_head(const struct model* model, const struct layer* layer, size_t head) {
  const size_t depth = model->config.decoder.width / model->config.decoder.heads;
  return layer->audio_cache + head * audio_positions * depth * size_of(model->audio_cache_type);
}

// The state's rows have the positions from `first` on. Those before are in the layer's cache.
static void attend_to_self(struct model* model, const struct stack* stack,
                           const struct layer* layer, size_t first, size_t rows) {
  struct runner* runner = &model->runner;
  const size_t width = stack->config.width, stride = 3 * width;
  float* all = layer->token_cache != NULL ? layer->token_cache : model->wide;
  float* latest = all + first * stride;
  run_norm(runner, layer->self_norm, rows, model->state, model->narrow);
  run_linear(runner, layer->self_queries_keys_values, rows, model->narrow, NULL, latest);
  run_attention(runner, stack->self_attention, heads_in_rows(stack->config, latest, rows, stride),
                heads_in_rows(stack->config, all + width, first + rows, stride),
                heads_in_rows(stack->config, all + 2 * width, first + rows, stride), width,
                model->narrow);
  run_linear(runner, layer->self_output, rows, model->narrow, model->state, model->state);
}

static void attend_to_audio(struct model* model, const struct layer* layer, size_t rows) {
  struct runner* runner = &model->runner;
  const struct stack_config config = model->config.decoder;
  const size_t depth = config.width / config.heads;
  const struct quern_attention_strides strides = {0, audio_positions * depth, depth};
  const struct heads keys = {cached_head(model, layer, 0), audio_positions, strides};
  const struct heads values = {cached_head(model, layer, config.heads), audio_positions, strides};
  run_norm(runner, layer->cross_norm, rows, model->state, model->narrow);
  run_linear(runner, layer->cross_queries, rows, model->narrow, NULL, model->wide);
  run_attention(runner, model->cross_attention,
                heads_in_rows(config, model->wide, rows, config.width), keys, values, config.width,
                model->narrow);
  run_linear(runner, layer->cross_output, rows, model->narrow, model->state, model->state);
}

// From the state to `narrow`.
static void run_stack(struct model* model, const struct stack* stack, size_t first, size_t rows) {
  struct runner* runner = &model->runner;
  for (size_t i = 0; i < stack->config.layers; i++) {
    const struct layer* layer = &stack->layers[i];
    attend_to_self(model, stack, layer, first, rows);
    if (layer->audio_cache != NULL) {
      attend_to_audio(model, layer, rows);
    }
    run_norm(runner, layer->hidden_norm, rows, model->state, model->narrow);
    run_linear(runner, layer->to_hidden, rows, model->narrow, NULL, model->wide);
    run_linear(runner, layer->from_hidden, rows, model->wide, model->state, model->state);
  }
  run_norm(runner, stack->norm, rows, model->state, model->narrow);
}

static void compute_features(struct model* model, const float* samples, size_t count) {
  struct runner* runner = &model->runner;
  size_t size = 0;
  check(quern_get_log_mel_workspace_size(model->log_mel, count, runner->threads.count, &size),
        "log-mel");
  check(quern_run_log_mel(model->log_mel, count, samples, model->features,
                          get_workspace(runner, size), size, &runner->threads),
        "log-mel");
  check(quern_clamp_whisper_log_mel(window_frames * model->config.mel_count, model->features,
                                    model->features),
        "log-mel");
}

// From the encoder's output, in `narrow`.
static void fill_audio_cache(struct model* model, const struct layer* layer) {
  struct runner* runner = &model->runner;
  const struct stack_config config = model->config.decoder;
  const size_t depth = config.width / config.heads;
  run_linear(runner, layer->cross_keys_values, audio_positions, model->narrow, NULL, model->wide);
  size_t size = 0;
  check(quern_get_convert_workspace_size(model->to_audio_cache, audio_positions, depth,
                                         runner->threads.count, &size),
        "convert");
  for (size_t head = 0; head < 2 * config.heads; head++) {
    const struct quern_view from = quern_planar_view(quern_type_f32, model->wide + head * depth,
                                                     audio_positions, 2 * config.width);
    const struct quern_view to = quern_planar_view(
        model->audio_cache_type, cached_head(model, layer, head), audio_positions, depth);
    check(quern_run_convert(model->to_audio_cache, audio_positions, depth, &from, &to,
                            get_workspace(runner, size), size, &runner->threads),
          "convert");
  }
}

void encode(struct model* model, const float* samples, size_t count) {
  struct runner* runner = &model->runner;
  compute_features(model, samples, count);
  run_convolution(runner, model->convolutions[0], window_frames, model->features, NULL,
                  model->wide);
  run_convolution(runner, model->convolutions[1], window_frames, model->wide,
                  model->encoder.positions, model->state);
  run_stack(model, &model->encoder, 0, audio_positions);
  for (size_t i = 0; i < model->config.decoder.layers; i++) {
    fill_audio_cache(model, &model->decoder.layers[i]);
  }
}

float* decode(struct model* model, const size_t* tokens, size_t first, size_t count) {
  const size_t width = model->config.decoder.width, rows = count - first;
  for (size_t row = 0; row < rows; row++) {
    read_rows(model->embeddings, tokens[first + row], 1, model->state + row * width);
  }
  const size_t shape[] = {rows, width};
  check(
      quern_run_binary(model->add, 2, shape, shape, model->state, width,
                       model->decoder.positions + first * width, width, model->state, width, NULL),
      "add");
  run_stack(model, &model->decoder, first, rows);
  run_linear(&model->runner, model->to_logits, 1, model->narrow + (rows - 1) * width, NULL,
             model->logits);
  return model->logits;
}
