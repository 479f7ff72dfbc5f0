// output = table[(uint8_t)input], for a table of 256. The output may be the input.
#ifndef QUERN_UKERNELS_I8_TABLE_TABLE_H
#define QUERN_UKERNELS_I8_TABLE_TABLE_H

#include "quern/base.h"

QUERN_BEGIN_DECLARATIONS

struct quern_i8_table_config {
  const char* name;
  void (*ukernel)(size_t count, const uint8_t* input, uint8_t* output, const uint8_t* table);
};
const struct quern_i8_table_config* quern_get_i8_table_config(void);
const struct quern_i8_table_config* quern_list_i8_table_config(size_t index);

QUERN_END_DECLARATIONS

#endif
