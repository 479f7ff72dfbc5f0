// Image files, through stb and libexif.
#ifndef QUERN_EXAMPLES_SUPPORT_IMAGE_H
#define QUERN_EXAMPLES_SUPPORT_IMAGE_H

#include <stddef.h>
#include <stdint.h>

struct image {
  // [height][width][red, green, blue]. Release with free().
  uint8_t* pixels;
  size_t height;
  size_t width;
};

// A PNG, JPEG, BMP, GIF or 8-bit PNM file as a viewer shows it: upright, and on white.
struct image read_image(const char* path);

// Black. Fails if it would be too large to write.
struct image new_image(size_t height, size_t width);

void write_png(const char* path, struct image image);

#endif
