#include "examples/support/audio-source.h"

#include <string.h>

static sf_count_t size_of(void* source) { return ((struct audio_source*)source)->size; }

static sf_count_t position_in(void* source) { return ((struct audio_source*)source)->position; }

static sf_count_t seek(sf_count_t offset, int whence, void* opaque) {
  struct audio_source* source = opaque;
  const uint64_t position = (uint64_t)offset + (whence == SEEK_CUR ? source->position : 0);
  if (whence == SEEK_END) {
    return source->false_end;
  }
  return position > INT64_MAX ? -1 : (source->position = (sf_count_t)position);
}

static sf_count_t copy(void* output, sf_count_t wanted, void* opaque) {
  struct audio_source* source = opaque;
  const sf_count_t left = source->size - source->position;
  const sf_count_t count = wanted < left ? wanted : left;
  if (count <= 0) {
    return 0;
  }
  memcpy(output, source->bytes + source->position, (size_t)count);
  source->position += count;
  return count;
}

SNDFILE* open_audio_source(struct audio_source* source, SF_INFO* info) {
  SF_VIRTUAL_IO io = {.get_filelen = size_of, .seek = seek, .read = copy, .tell = position_in};
  // Shown the true end, the MP3 decoder guesses a length from the first frame, and stops there.
  // Given −1, libsndfile 1.2.0 reads on to the last frame. Given 0, 1.2.2 counts the frames.
  SNDFILE* file = NULL;
  for (sf_count_t end = -1; end <= 0 && file == NULL; end++) {
    source->position = 0;
    source->false_end = end;
    file = sf_open_virtual(&io, SFM_READ, info, source);
  }
  return file;
}
