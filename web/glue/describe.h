// Tells JavaScript where the fields of a struct lie, so that it holds no offset and no enumerator.
#ifndef QUERN_WEB_DESCRIBE_H
#define QUERN_WEB_DESCRIBE_H

#include <stdbool.h>
#include <stddef.h>

#include "quern/base.h"

#define EXPORT(name) __attribute__((export_name("quern_" #name)))

// A field and its offset. Without a kind, it is a word and its value, for the field before it.
struct web_entry {
  const char* name;
  size_t value;
  const char* kind;
};

void web_describe(const struct web_entry* entries, size_t count);

// Named as DataView names them. The rest are sizes, pointers and enums.
#define KIND(value)             \
  _Generic((value), bool        \
           : "boolean", uint8_t \
           : "Uint8", int32_t   \
           : "Int32", ptrdiff_t \
           : "Int32", float     \
           : "Float32", double  \
           : "Float64", default \
           : "Uint32")

#define FIELD(name) \
  { #name, offsetof(self, name), KIND(((self*)0)->name) }
#define ALIAS(word, value) \
  { word, value, NULL }
#define WORD(type, word) ALIAS(#word, quern_##type##_##word)

// Exports describe_<name>. JavaScript has one thread, so one static struct serves every call.
#define LAYOUT(name, type, ...)                              \
  static type name##_fields;                                 \
  EXPORT(describe_##name) void* web_describe_##name(void) {  \
    typedef type self;                                       \
    static const struct web_entry entries[] = {__VA_ARGS__}; \
    web_describe(entries, sizeof entries / sizeof *entries); \
    return &name##_fields;                                   \
  }

// Also exports default_<op>, which resets the struct.
#define OPTIONS(op, ...)                               \
  LAYOUT(op, struct quern_##op##_options, __VA_ARGS__) \
  EXPORT(default_##op) void web_default_##op(void) { op##_fields = quern_default_##op##_options(); }

#endif
