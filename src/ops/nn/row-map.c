#include "src/ops/nn/row-map.h"

#include "src/ops/common/buffers.h"

struct job {
  const struct quern_row_map* map;
  size_t rows, rows_in_task;
  const char* input;
  char* output;
};

static void run_task(const void* context, size_t task, void* scratch) {
  (void)scratch;
  const struct job* job = context;
  const struct quern_row_map* map = job->map;
  const size_t first = task * job->rows_in_task;
  map->map(map->context, size_min(job->rows_in_task, job->rows - first),
           job->input + first * (map->input_size + map->input_gap),
           job->output + first * (map->output_size + map->output_gap));
}

enum quern_status quern_run_row_map(const struct quern_row_map* map, size_t rows, const void* input,
                                    void* output, const struct quern_threads* threads) {
  const struct quern_span spans[] = {
      quern_rows_span(quern_in_place_span(input, 0), rows, map->input_size,
                      map->input_size + map->input_gap, 1),
      quern_rows_span(quern_output_span(output, 0), rows, map->output_size,
                      map->output_size + map->output_gap, 1),
  };
  struct quern_workers workers;
  QUERN_RETURN_IF_ERROR(
      quern_check_run(QUERN_COUNT_OF(spans), spans, 0, NULL, 0, threads, &workers));
  if (rows != 0 && map->output_size != 0) {
    const struct job job = {map, rows, size_divide_up(QUERN_ELEMENTWISE_TASK, map->output_size),
                            input, output};
    quern_run_tasks(&workers, run_task, &job, size_divide_up(rows, job.rows_in_task));
  }
  return quern_status_success;
}
