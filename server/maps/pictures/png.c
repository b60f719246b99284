// PNG pictures, through libpng, a row at a time. Its simplified interface is not used because that
// corrects for gamma, and the thresholds of a map apply to the values as they are stored.
#include "maps/pictures/occupancy.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNATURE_SIZE = 8, CHANNELS = 4, ROW_SLACK = 1 << 16 };

typedef struct {
  Text unread;
  // How many more bytes libpng may take. After the last row it unpacks whatever data is left, which
  // in a crafted file is gigabytes, so each row is given only what it could need.
  size_t allowance;
  uint8_t *row;
  Error *error;
} Decoder;

bool is_png(Text bytes) {
  return text_length(bytes) >= SIGNATURE_SIZE &&
         png_sig_cmp((png_const_bytep)bytes.start, 0, SIGNATURE_SIZE) == 0;
}

static void on_error(png_structp png, const char *message) {
  Decoder *decoder = png_get_error_ptr(png);
  error_set(decoder->error, ERROR_INVALID, "", "the PNG picture is damaged: %s", message);
  png_longjmp(png, 1);
}

static void on_warning(png_structp png, const char *message) {
  (void)png;
  (void)message;
}

static void on_read(png_structp png, png_bytep bytes, size_t count) {
  Decoder *decoder = png_get_io_ptr(png);
  if (count > text_length(decoder->unread)) {
    png_error(png, "it is cut short");
  }
  if (count > decoder->allowance) {
    png_error(png, "it holds more data than its size needs");
  }
  memcpy(bytes, decoder->unread.start, count);
  decoder->unread.start += count;
  decoder->allowance -= count;
}

static bool is_free(const uint8_t rgba[CHANNELS], const ShadeRule *rule) {
  int shade = rgba[0] + rgba[1] + rgba[2];
  int opacity = rgba[3];
  if (opacity == 255) {
    return rule->is_free[shade];
  }
  return rule->is_on_paper && rule->is_free[WHITE - (WHITE - shade) * opacity / 255];
}

// The pixels that one pass over the picture gives. An interlaced picture has seven passes.
typedef struct {
  size_t first_row, row_step, first_column, column_step;
} Pass;

static void read_pass(png_structp png, Pass pass, Occupancy *occupancy, const ShadeRule *rule) {
  Decoder *decoder = png_get_io_ptr(png);
  size_t width = occupancy->width - 2;
  size_t height = occupancy->height - 2;
  if (pass.first_column >= width) {
    return;
  }
  for (size_t row = pass.first_row; row < height; row += pass.row_step) {
    decoder->allowance = ROW_SLACK + width * CHANNELS * sizeof(uint16_t);
    png_read_row(png, decoder->row, NULL);
    uint8_t *pixels = occupancy_row(occupancy, row);
    const uint8_t *rgba = decoder->row;
    for (size_t column = pass.first_column; column < width; column += pass.column_step) {
      pixels[column] = is_free(rgba, rule);
      rgba += CHANNELS;
    }
  }
}

static bool read_picture(png_structp png, png_infop info, Occupancy *occupancy,
                         const ShadeRule *rule) {
  Decoder *decoder = png_get_io_ptr(png);
  // Text and colour profiles are skipped, since they too may unpack to any size.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); // ours have a clearer message
  png_read_info(png, info);
  size_t width = png_get_image_width(png, info);
  if (!occupancy_start(occupancy, width, png_get_image_height(png, info), decoder->error)) {
    return false;
  }
  png_set_expand(png);
  png_set_scale_16(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
  png_read_update_info(png, info);
  decoder->row = malloc(png_get_rowbytes(png, info));
  if (!decoder->row) {
    return FAIL_NO_MEMORY(decoder->error);
  }
  if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE) {
    read_pass(png, (Pass){0, 1, 0, 1}, occupancy, rule);
    return true;
  }
  for (int i = 0; i < PNG_INTERLACE_ADAM7_PASSES; i++) {
    Pass pass = {(size_t)PNG_PASS_START_ROW(i), (size_t)PNG_PASS_ROW_OFFSET(i),
                 (size_t)PNG_PASS_START_COL(i), (size_t)PNG_PASS_COL_OFFSET(i)};
    read_pass(png, pass, occupancy, rule);
  }
  return true;
}

// libpng reports an error by jumping back here.
static bool try_reading(png_structp png, png_infop info, Occupancy *occupancy,
                        const ShadeRule *rule) {
  if (setjmp(png_jmpbuf(png))) {
    return false;
  }
  return read_picture(png, info, occupancy, rule);
}

bool occupancy_from_png(Occupancy *occupancy, Text bytes, const ShadeRule *rule, Error *error) {
  Decoder decoder = {.unread = bytes, .allowance = text_length(bytes), .error = error};
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &decoder, on_error, on_warning);
  png_infop info = png_create_info_struct(png);
  if (!info) {
    png_destroy_read_struct(&png, NULL, NULL);
    return FAIL_NO_MEMORY(error);
  }
  png_set_read_fn(png, &decoder, on_read);
  bool read = try_reading(png, info, occupancy, rule);
  png_destroy_read_struct(&png, &info, NULL);
  free(decoder.row);
  return read;
}
