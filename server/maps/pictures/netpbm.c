// PBM, PGM and PPM pictures, raw or plain, through libnetpbm.
#include "maps/pictures/occupancy.h"

#include <ctype.h>
#include <netpbm/pnm.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// libnetpbm reports an error through one handler and one jump buffer for the whole process, so only
// one thread at a time may be in it. The lock also guards `reported`.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Error *reported;

typedef struct {
  FILE *stream;
  xel *row;
  uint8_t *pixel_of_sum; // by the sum of red, green and blue, on the file's own scale
} Decoder;

// The magic number, and then a width or a comment.
bool is_netpbm(Text bytes) {
  if (text_length(bytes) < 4 || bytes.start[0] != 'P' || bytes.start[1] < '1' ||
      bytes.start[1] > '6') {
    return false;
  }
  const char *at = bytes.start + 2;
  while (at < bytes.end - 1 && isspace((unsigned char)*at)) {
    at++;
  }
  return *at == '#' || (at > bytes.start + 2 && isdigit((unsigned char)*at));
}

static void on_error(const char *message) {
  error_set(reported, ERROR_INVALID, "", "the picture is damaged or cut short: %s",
            text_excerpt(text_of(message)).text);
}

static bool read_picture(Decoder *decoder, Occupancy *occupancy, const ShadeRule *rule,
                         Error *error) {
  int width = 0;
  int height = 0;
  int format = 0;
  xelval white = 0;
  pnm_readpnminit(decoder->stream, &width, &height, &white, &format);
  if (!occupancy_start(occupancy, (size_t)width, (size_t)height, error)) {
    return false;
  }
  decoder->row = calloc((size_t)width, sizeof *decoder->row);
  decoder->pixel_of_sum = malloc(3 * white + 1);
  if (!decoder->row || !decoder->pixel_of_sum) {
    return FAIL_NO_MEMORY(error);
  }
  for (xelval sum = 0; sum <= 3 * white; sum++) {
    decoder->pixel_of_sum[sum] = rule->is_free[(sum * 255 + white / 2) / white];
  }
  bool has_colour = PNM_FORMAT_TYPE(format) == PPM_TYPE;
  for (size_t row = 0; row < (size_t)height; row++) {
    pnm_readpnmrow(decoder->stream, decoder->row, width, white, format);
    uint8_t *pixels = occupancy_row(occupancy, row);
    for (int column = 0; column < width; column++) {
      xel pixel = decoder->row[column];
      xelval sum = has_colour ? pixel.r + pixel.g + pixel.b : 3 * PNM_GET1(pixel);
      if (sum > 3 * white) {
        return FAIL(
            error, ERROR_INVALID, "",
            "the picture is damaged: a pixel is brighter than the maximum that the file states");
      }
      pixels[column] = decoder->pixel_of_sum[sum];
    }
  }
  return true;
}

// libnetpbm reports an error by jumping back here.
static bool try_reading(Decoder *decoder, Occupancy *occupancy, const ShadeRule *rule,
                        Error *error) {
  static jmp_buf on_failure;
  if (setjmp(on_failure)) {
    return false;
  }
  reported = error;
  pm_setusererrormsgfn(on_error);
  pm_setjmpbuf(&on_failure);
  return read_picture(decoder, occupancy, rule, error);
}

static bool read_bytes(Occupancy *occupancy, Text bytes, const ShadeRule *rule, Error *error) {
  Decoder decoder = {.stream = fmemopen((void *)bytes.start, text_length(bytes), "r")};
  if (!decoder.stream) {
    return FAIL_NO_MEMORY(error);
  }
  pthread_mutex_lock(&lock);
  bool read = try_reading(&decoder, occupancy, rule, error);
  pthread_mutex_unlock(&lock);
  fclose(decoder.stream);
  free(decoder.row);
  free(decoder.pixel_of_sum);
  return read;
}

bool occupancy_from_netpbm(Occupancy *occupancy, Text bytes, const ShadeRule *rule, Error *error) {
  bool is_plain = bytes.start[1] <= '3';
  if (!is_plain || !isdigit((unsigned char)bytes.end[-1])) {
    return read_bytes(occupancy, bytes, rule, error);
  }
  // libnetpbm needs a line end after the last number, and text editors may leave it out.
  size_t length = text_length(bytes);
  char *ended = malloc(length + 1);
  if (!ended) {
    return FAIL_NO_MEMORY(error);
  }
  memcpy(ended, bytes.start, length);
  ended[length] = '\n';
  bool read = read_bytes(occupancy, (Text){ended, ended + length + 1}, rule, error);
  free(ended);
  return read;
}
