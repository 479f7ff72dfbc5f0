// The options of the int8 layers.
#include "quern.h"
#include "web/glue/describe.h"
#include "web/glue/window.h"

#define QUANTIZATION(name) FIELD(name.scale), FIELD(name.zero_point)
#define ROUNDING FIELD(rounding), WORD(int8_rounding, float), WORD(int8_rounding, fixed)
#define OUTPUT QUANTIZATION(output), FIELD(output_min), FIELD(output_max), ROUNDING
#define WEIGHTS FIELD(input_channels), FIELD(output_channels), QUANTIZATION(input), OUTPUT

OPTIONS(int8_conv2d, WEIGHTS, WINDOW, EXPECTED_SHAPE, FIELD(groups))
OPTIONS(int8_fully_connected, WEIGHTS)

OPTIONS(int8_max_pool2d, FIELD(channels), WINDOW, FIELD(output_min), FIELD(output_max))
OPTIONS(int8_average_pool2d, FIELD(channels), WINDOW, QUANTIZATION(input), OUTPUT,
        FIELD(count_padding))
OPTIONS(int8_global_average_pool2d, FIELD(channels), QUANTIZATION(input), OUTPUT)

OPTIONS(int8_binary, QUANTIZATION(a), QUANTIZATION(b), OUTPUT, FIELD(operation),
        WORD(binary_operation, add), WORD(binary_operation, multiply))

OPTIONS(int8_quantizer, QUANTIZATION(quantization), ROUNDING)
OPTIONS(int8_softmax, FIELD(input_scale), QUANTIZATION(output))

LAYOUT(int8_table, struct quern_int8_table_options, FIELD(struct_size))

EXPORT(filled_int8_table) void web_filled_int8_table(const int8_t* table) {
  int8_table_fields = quern_default_int8_table_options();
  memcpy(int8_table_fields.table, table, sizeof int8_table_fields.table);
}
