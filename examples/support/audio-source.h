// A file's bytes as libsndfile's input, so that we can see how far it has read.
#ifndef QUERN_EXAMPLES_SUPPORT_AUDIO_SOURCE_H
#define QUERN_EXAMPLES_SUPPORT_AUDIO_SOURCE_H

#include <sndfile.h>
#include <stdint.h>

struct audio_source {
  const uint8_t* bytes;
  sf_count_t size;
  sf_count_t position;
  // The answer to a seek from the end.
  sf_count_t false_end;
};

// As sf_open(). The source must outlive the result.
SNDFILE* open_audio_source(struct audio_source* source, SF_INFO* info);

#endif
