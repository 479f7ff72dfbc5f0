// libsndfile stops at the header's length or the file's end, whichever comes first, and calls
// neither an error. Most of this file is there to notice when the two disagree.
#include "examples/support/audio.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "examples/support/audio-source.h"
#include "examples/support/support.h"

static int container_of(SF_INFO info) { return info.format & SF_FORMAT_TYPEMASK; }

static bool is_wav(SF_INFO info) {
  const int container = container_of(info);
  return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64;
}

// Whether libsndfile noted that the file ends before its audio does. It says so only in its log.
static bool log_shows_a_cut(SNDFILE* file) {
  // A program that writes to a pipe cannot know the size, and puts at least this.
  const long long unknown_size = 0x7f000000;
  char log[2048] = "";
  sf_command(file, SFC_GET_LOG_INFO, log, sizeof log);
  // Some writers get the outer size wrong, so it counts only if tags have filled the log.
  const char* const sizes[] = {
      "data :", "SSND :", "BODY :", "Data Size   :", "riff :", "Riff size :", "RIFF :", "FORM :"};
  const size_t size_count = strlen(log) + 1 < sizeof log ? 6 : 8;
  for (size_t i = 0; i < size_count; i++) {
    char* line = strstr(log, sizes[i]);
    const long long stated = line != NULL ? strtoll(line + strlen(sizes[i]), &line, 10) : 0;
    if (line != NULL && stated < unknown_size && strncmp(line, " (should be ", 12) == 0 &&
        strtoll(line + 12, NULL, 10) < stated) {
      return true;
    }
  }
  return strstr(log, "without an End-Of-Stream") || strstr(log, "lacks an end-of-stream");
}

// Decodes and closes the file.
static struct audio decode(SNDFILE* file, SF_INFO info, const char* path) {
  enum { block_frames = 4096 };
  size_t capacity = block_frames;
  struct audio audio = {allocate(capacity, sizeof(float)), 0, (size_t)info.samplerate};
  float* block = allocate((size_t)info.channels * block_frames, sizeof(float));
  sf_count_t left = info.frames;
  // Each read clears the error of the one before.
  for (sf_count_t frames = 1; frames > 0 && left > 0 && !sf_error(file); left -= frames) {
    frames = sf_readf_float(file, block, left < block_frames ? left : block_frames);
    if (capacity - audio.count < (size_t)frames) {
      capacity *= 2;
      audio.samples = reallocate(audio.samples, capacity * sizeof(float));
    }
    for (sf_count_t frame = 0; frame < frames; frame++) {
      float sum = 0;
      for (int channel = 0; channel < info.channels; channel++) {
        sum += block[frame * info.channels + channel];
      }
      audio.samples[audio.count++] = sum / (float)info.channels;
    }
  }
  // An Ogg file's length is in its last page. FLAC and MP3 need not state theirs.
  const bool may_end =
      info.frames == SF_COUNT_MAX && !sf_error(file) && container_of(info) != SF_FORMAT_OGG;
  if ((left > 0 && !may_end) || log_shows_a_cut(file)) {
    fail("%s: the file is cut short or damaged, after %.2f s", path,
         (double)audio.count / info.samplerate);
  }
  free(block);
  sf_close(file);
  return audio;
}

// Whether what libsndfile left unread is more than padding and tags.
static bool audio_remains(struct audio_source source, SF_INFO info) {
  if (source.size - source.position <= (info.frames == 0 ? 0 : 1024)) {
    return false;
  }
  const char* rest = (const char*)source.bytes + source.position;
  const char* end = (const char*)source.bytes + source.size;
  while (rest < end && *rest == 0) {
    rest++;
  }
  if (rest == end || (info.frames == 0 && !is_wav(info))) {
    return info.frames == 0;
  }
  // A chunk starts with a name and a size, of which some byte is 0.
  bool is_chunk = memchr(rest + 4, 0, 4) != NULL;
  for (int i = 0; i < 4; i++) {
    is_chunk = is_chunk && isprint((unsigned char)rest[i]);
  }
  const bool is_stream =
      container_of(info) == SF_FORMAT_MPEG || container_of(info) == SF_FORMAT_OGG;
  return strncmp(rest, "APETAGEX", 8) != 0 &&
         (is_stream || !(is_chunk || strncmp(rest, "ID3", 3) == 0));
}

static SNDFILE* open_audio(const char* path, struct audio_source* source, SF_INFO* info) {
  SNDFILE* file = open_audio_source(source, info);
  if (file != NULL) {
    return file;
  }
  if (sf_error(NULL) != SF_ERR_UNRECOGNISED_FORMAT) {
    fail("%s: the file is cut short, damaged or in an unknown encoding: %s", path,
         sf_strerror(NULL));
  }
  // libsndfile knows some files only by their names: .gsm, .vox, and an .mp3 that starts mid-frame.
  struct stat status;
  if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
    file = sf_open(path, SFM_READ, info);
    source->position = source->size;
  }
  if (file != NULL && container_of(*info) == SF_FORMAT_MPEG) {
    sf_close(file);
    for (file = NULL; file == NULL && source->size > 0; file = open_audio_source(source, info)) {
      source->bytes++;
      source->size--;
    }
  }
  if (file == NULL) {
    fail("%s: the format is unknown, or the file is cut short. Convert it to WAV or FLAC", path);
  }
  return file;
}

struct audio read_audio(const char* path) {
  size_t size = 0;
  uint8_t* bytes = read_file(path, &size);
  // An ID3v1 tag would hide an Ogg file's last page.
  if (size > 128 && memcmp(bytes, "OggS", 4) == 0 && memcmp(&bytes[size - 128], "TAG", 3) == 0) {
    size -= 128;
  }
  struct audio_source source = {.bytes = bytes, .size = (sf_count_t)size};
  SF_INFO info = {0};
  SNDFILE* file = open_audio(path, &source, &info);
  // libsndfile passes over the length that a SPHERE file states.
  const char* stated =
      container_of(info) == SF_FORMAT_NIST ? strstr((char*)bytes, "sample_count -i ") : NULL;
  if (stated != NULL) {
    info.frames = strtoll(stated + strlen("sample_count -i "), NULL, 10);
  }
  const sf_count_t start = source.position;
  const bool swapped = sf_command(file, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
  struct audio audio = decode(file, info, path);

  // A recorder that never finishes its WAV file leaves a size of 0, or an early one.
  if (audio_remains(source, info)) {
    // The encodings up to A-law have no blocks, so they can be read with no header.
    const int encoding = info.format & SF_FORMAT_SUBMASK;
    const bool is_plain = is_wav(info) && !swapped && encoding <= SF_FORMAT_ALAW;
    info.format = SF_FORMAT_RAW | SF_ENDIAN_CPU | encoding;
    struct audio_source samples = {.bytes = source.bytes + start, .size = source.size - start};
    file = is_plain ? open_audio_source(&samples, &info) : NULL;
    if (file == NULL) {
      fail(
          "%s: the audio goes on after the %.2f s that its header gives. Save it again, as with "
          "ffmpeg",
          path, (double)audio.count / (double)audio.sample_rate);
    }
    free(audio.samples);
    audio = decode(file, info, path);
  }
  free(bytes);
  return audio;
}
