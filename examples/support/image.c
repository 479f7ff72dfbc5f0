// For fmemopen and memmem.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)

#include "examples/support/image.h"

#include <libexif/exif-data.h>
#include <limits.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/support.h"

static bool starts_with(const uint8_t* bytes, const char* text) {
  return memcmp(bytes, text, strlen(text)) == 0;
}

// RGBA. stb accepts more formats than these, but misreads some and crashes on 16-bit PNM.
static uint8_t* decode(const char* path, uint8_t* bytes, size_t size, int* height, int* width) {
  // stb makes up the rest of a cut file. With padding to read on into, its position tells.
  FILE* file = fmemopen(bytes, size + file_padding, "rb");
  if (file == NULL) {
    fail("out of memory");
  }
  const bool is_pnm = starts_with(bytes, "P5") || starts_with(bytes, "P6");
  if (!starts_with(bytes, "\x89PNG") && !starts_with(bytes, "\xff\xd8") &&
      !starts_with(bytes, "BM") && !starts_with(bytes, "GIF8") &&
      !(is_pnm && !stbi_is_16_bit_from_memory(bytes, size < INT_MAX ? (int)size : INT_MAX))) {
    fail("%s: not a PNG, JPEG, BMP, GIF or 8-bit PNM file. Convert it to PNG", path);
  }
  int channels = 0;
  uint8_t* pixels = stbi_load_from_file(file, width, height, &channels, 4);
  const size_t end = (size_t)ftell(file);
  fclose(file);
  if (end > size) {
    fail("%s: the file is cut short", path);
  }
  if (pixels == NULL || *width <= 0 || *height <= 0) {
    fail("%s: the file is damaged, or needs converting to PNG: %s", path,
         pixels == NULL ? stbi_failure_reason() : "no pixels");
  }
  // The header's last number is the value of white, which stb takes to be 255.
  if (is_pnm && !starts_with(&bytes[end - (size_t)*height * *width * channels - 4], "255")) {
    fail("%s: the PNM file's largest value is not 255. Convert it to PNG", path);
  }
  return pixels;
}

// EXIF's code for how the camera was held, from 1 to 8. It may overwrite `bytes`.
static int read_orientation(uint8_t* bytes, size_t size) {
  // A PNG file has the same data in a chunk, without the prefix by which libexif knows it.
  uint8_t* chunk = starts_with(bytes, "\x89PNG") ? memmem(bytes, size, "eXIf", 4) : NULL;
  const uint8_t* start = chunk != NULL ? memcpy(chunk - 2, "Exif\0", 6) : bytes;
  ExifData* exif = exif_data_new_from_data(start, (unsigned)(bytes + size - start));
  const ExifEntry* entry =
      exif != NULL ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
  const int code = entry != NULL && entry->size >= 2
                       ? exif_get_short(entry->data, exif_data_get_byte_order(exif))
                       : 1;
  exif_data_unref(exif);
  return code >= 1 && code <= 8 ? code : 1;
}

struct image read_image(const char* path) {
  size_t size = 0;
  uint8_t* bytes = read_file(path, &size);
  int height = 0;
  int width = 0;
  uint8_t* rgba = decode(path, bytes, size, &height, &width);
  const int orientation = read_orientation(bytes, size);
  const bool transposed = orientation >= 5;
  const bool right_to_left = orientation % 4 >= 2;
  const bool bottom_up = orientation % 4 == 3 || orientation % 4 == 0;
  const struct image image = transposed ? new_image(width, height) : new_image(height, width);
  for (size_t y = 0; y < image.height; y++) {
    for (size_t x = 0; x < image.width; x++) {
      const size_t across = right_to_left ? image.width - 1 - x : x;
      const size_t down = bottom_up ? image.height - 1 - y : y;
      const uint8_t* pixel =
          &rgba[4 * (transposed ? across * width + down : down * width + across)];
      for (size_t i = 0; i < 3; i++) {
        image.pixels[(y * image.width + x) * 3 + i] =
            255 - ((255 - pixel[i]) * pixel[3] + 127) / 255;
      }
    }
  }
  stbi_image_free(rgba);
  free(bytes);
  return image;
}

struct image new_image(size_t height, size_t width) {
  // stb counts bytes in an int, with a filter byte for each row and room for growth.
  if (height != 0 && width * 3 + 1 > INT_MAX / 4 / height) {
    fail("a picture of %zu×%zu is too large", width, height);
  }
  return (struct image){allocate(height * width, 3), height, width};
}

// stb's own writer would not notice a failure.
static void append(void* file, void* bytes, int size) { fwrite(bytes, 1, (size_t)size, file); }

void write_png(const char* path, struct image image) {
  FILE* file = open_file(path, "wb");
  if (!stbi_write_png_to_func(append, file, (int)image.width, (int)image.height, 3, image.pixels,
                              0)) {
    fail("out of memory");
  }
  close_output(file, path);
}
