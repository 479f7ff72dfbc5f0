// The file is the size of its header in 8 bytes, that header in JSON, and then the data.
#include "examples/whisper/tensors.h"

#include <stdlib.h>
#include <string.h>

#include "examples/support/support.h"
#include "examples/whisper/folder.h"

static void read_bytes(const struct tensor_file* file, size_t start, size_t size, void* bytes) {
  if (fseek(file->stream, (long)start, SEEK_SET) != 0 ||
      fread(bytes, 1, size, file->stream) != size) {
    fail("%s: the file is cut short, or cannot be read", file->path);
  }
}

struct extent {
  json_int_t start;
  json_int_t end;
};

static int compare_extents(const void* first, const void* second) {
  const struct extent *a = first, *b = second;
  return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                              : (a->end > b->end) - (a->end < b->end);
}

// The format has the tensors fill the data, with no gap or overlap. So any wrong offset shows.
static void check_offsets(const struct tensor_file* file, size_t data_size) {
  struct extent* extents = allocate(json_object_size(file->header), sizeof *extents);
  size_t count = 0;
  const char* name = NULL;
  json_t* entry = NULL;
  json_object_foreach(file->header, name, entry) {
    struct extent* extent = &extents[count];
    count += json_unpack(entry, "{s:[II]}", "data_offsets", &extent->start, &extent->end) == 0;
  }
  qsort(extents, count, sizeof *extents, compare_extents);
  json_int_t end = 0;
  for (size_t i = 0; i < count; end = extents[i++].end) {
    if (extents[i].start != end || extents[i].end < end) {
      fail("%s: the header is damaged: its offsets overlap or leave a gap", file->path);
    }
  }
  if ((uint64_t)end != data_size) {
    fail("%s: the file is cut short or damaged: it has %zu bytes of tensors, and not %lld",
         file->path, data_size, (long long)end);
  }
  free(extents);
}

struct tensor_file open_tensors(const char* folder) {
  struct tensor_file file = {.path = path_in(folder, "model.safetensors")};
  file.stream = open_file(file.path, "rb");
  uint64_t header_size = 0;
  read_bytes(&file, 0, sizeof header_size, &header_size);
  const long file_size = fseek(file.stream, 0, SEEK_END) == 0 ? ftell(file.stream) : 0;
  if (file_size < (long)sizeof header_size || header_size > file_size - sizeof header_size) {
    fail("%s: the file is cut short, or is not in the safetensors format", file.path);
  }
  file.data_start = sizeof header_size + header_size;

  char* text = allocate(header_size, 1);
  read_bytes(&file, sizeof header_size, header_size, text);
  json_error_t error;
  file.header = json_loadb(text, header_size, 0, &error);
  free(text);
  if (file.header == NULL) {
    fail("%s: the header is damaged: %s", file.path, error.text);
  }
  check_offsets(&file, file_size - file.data_start);
  return file;
}

void close_tensors(struct tensor_file file) {
  free(file.path);
  fclose(file.stream);
  json_decref(file.header);
}

static json_t* entry_of(const struct tensor_file* file, const char* scope, const char* name) {
  char key[256];
  snprintf(key, sizeof key, "model.%s.%s", scope, name);
  return json_object_get(file->header, key);
}

bool has_tensor(const struct tensor_file* file, const char* scope, const char* name) {
  return entry_of(file, scope, name) != NULL;
}

struct tensor find_tensor(const struct tensor_file* file, const char* scope, const char* name,
                          struct shape shape) {
  const char* dtype = NULL;
  json_t* sizes = NULL;
  json_int_t start = 0, end = 0;
  if (json_unpack(entry_of(file, scope, name), "{s:s, s:o, s:[II]}", "dtype", &dtype, "shape",
                  &sizes, "data_offsets", &start, &end) != 0) {
    fail("%s: the model of config.json needs a tensor %s.%s", file->path, scope, name);
  }
  struct tensor tensor = {file, quern_type_f32, file->data_start + start, shape.sizes[0], 1};
  for (size_t axis = 0; axis < 3; axis++) {
    if (json_integer_value(json_array_get(sizes, axis)) != (json_int_t)shape.sizes[axis]) {
      fail("%s: %s.%s does not have the shape that config.json gives it", file->path, scope, name);
    }
    tensor.columns *= axis != 0 && shape.sizes[axis] != 0 ? shape.sizes[axis] : 1;
  }
  if (strcmp(dtype, "F16") == 0) {
    tensor.type = quern_type_f16;
  } else if (strcmp(dtype, "BF16") == 0) {
    tensor.type = quern_type_bf16;
  } else if (strcmp(dtype, "F32") != 0) {
    fail("%s: %s.%s is %s, and not F32, F16 or BF16", file->path, scope, name, dtype);
  }
  if ((uint64_t)(end - start) != (uint64_t)tensor.rows * tensor.columns * size_of(tensor.type)) {
    fail("%s: the offsets of %s.%s do not fit its shape and type", file->path, scope, name);
  }
  return tensor;
}

void read_rows(struct tensor tensor, size_t first_row, size_t rows, float* values) {
  const size_t row_size = tensor.columns * size_of(tensor.type);
  void* stored = tensor.type == quern_type_f32 ? values : allocate(rows, row_size);
  read_bytes(tensor.file, tensor.start + first_row * row_size, rows * row_size, stored);
  if (stored != values) {
    convert_values(rows * tensor.columns, tensor.type, stored, quern_type_f32, values);
    free(stored);
  }
}

float* read_tensor(struct tensor tensor) {
  float* values = allocate(tensor.rows * tensor.columns, sizeof *values);
  read_rows(tensor, 0, tensor.rows, values);
  return values;
}

void convert_values(size_t count, enum quern_type from, const void* input, enum quern_type to,
                    void* output) {
  const struct quern_convert_options options = quern_default_convert_options();
  const struct quern_view source = quern_planar_view(from, input, 1, count);
  const struct quern_view target = quern_planar_view(to, output, 1, count);
  struct quern_convert* op = NULL;
  size_t size = 0;
  check(quern_create_convert(&options, &op), "convert");
  check(quern_get_convert_workspace_size(op, 1, count, 1, &size), "convert");
  void* workspace = allocate(size, 1);
  check(quern_run_convert(op, 1, count, &source, &target, workspace, size, NULL), "convert");
  free(workspace);
  quern_delete_convert(op);
}
