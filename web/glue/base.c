// What both modules export beside the library's own functions.
#include <stdlib.h>

#include "web/glue/describe.h"

__attribute__((import_module("quern"), import_name("entry"))) void web_report_entry(
    const char* name, size_t value, const char* kind);

void web_describe(const struct web_entry* entries, size_t count) {
  for (size_t i = 0; i < count; i++) {
    web_report_entry(entries[i].name, entries[i].value, entries[i].kind);
  }
}

#define TEXT(value) #value
#define VERSION(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

EXPORT(version) const char* web_version(void) {
  return VERSION(QUERN_VERSION_MAJOR, QUERN_VERSION_MINOR, QUERN_VERSION_PATCH);
}

EXPORT(malloc) void* web_malloc(size_t size) { return malloc(size); }

EXPORT(free) void web_free(void* memory) { free(memory); }

// A page has no environment. The C library's getenv would need WASI, and its imports.
char* getenv(const char* name) {
  (void)name;
  return NULL;
}
