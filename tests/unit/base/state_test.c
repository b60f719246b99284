#include "base/state.h"
#include "suite.h"

#include <math.h>
#include <stdlib.h>

enum { SAVED_SIZE = 8 + 8 + 4 + 2 * 3 * 4 + 5, WEIGHTS_IN_SAVED = 20 };

typedef struct {
  Layout layout;
  State *state;
} Sample;

// Two rows of weights, `stride` apart, and five bytes that are not learned.
static Sample sample_make(size_t columns, size_t stride) {
  Sample sample;
  Layout *layout = &sample.layout;
  layout_start(layout, sizeof(State), simd_best());
  size_t weights = layout_reserve(layout, 2 * stride * sizeof(float));
  layout_add(layout, (Field){"weights", FIELD_F32, weights, columns, 2, stride, .learned = true});
  layout_add(layout, (Field){"bytes", FIELD_U8, layout_reserve(layout, 5), 5, .high = 3});
  sample.state = state_allocate(layout);
  return sample;
}

static void *row(const Sample *sample, const char *name, size_t index) {
  return field_row(layout_find(&sample->layout, name), sample->state, index);
}

static Sample sample_filled(void) {
  Sample sample = sample_make(3, 16);
  sample.state->seed = 0x0102;
  memcpy(row(&sample, "weights", 0), (float[]){1, 2, 3}, 12);
  memcpy(row(&sample, "weights", 1), (float[]){4, 5, 6}, 12);
  memcpy(row(&sample, "bytes", 0), (uint8_t[]){3, 2, 1, 0, 3}, 5);
  return sample;
}

static uint64_t hash(const Sample *sample) {
  return state_hash(&sample->layout, sample->state);
}

TEST(the_saved_form_is_the_fields_in_order_without_padding) {
  Sample sample = sample_filled();
  ck_assert_uint_eq((uintptr_t)row(&sample, "bytes", 0) % STATE_ALIGNMENT, 0);
  ck_assert_uint_eq(state_saved_size(&sample.layout), SAVED_SIZE);
  uint8_t bytes[SAVED_SIZE] = {0};
  state_save(&sample.layout, sample.state, bytes);
  ck_assert(bytes[0] == 2 && bytes[1] == 1 && bytes[SAVED_SIZE - 4] == 2);
  float saved[6];
  memcpy(saved, bytes + WEIGHTS_IN_SAVED, sizeof saved);
  for (int i = 0; i < 6; i++) {
    ck_assert(saved[i] == (float)(i + 1));
  }

  Sample tight = sample_make(3, 3);
  ck_assert(state_load(&tight.layout, tight.state, bytes, SAVED_SIZE, &(Error){0}));
  ck_assert_uint_eq(hash(&tight), hash(&sample));
  free(sample.state);
  free(tight.state);
}

TEST(the_hash_covers_every_byte_of_a_field_and_no_other) {
  Sample sample = sample_filled();
  uint64_t before = hash(&sample);
  size_t covered = 0;
  for (size_t i = 0; i < sample.layout.size; i++) {
    ((uint8_t *)sample.state)[i] ^= 1;
    covered += hash(&sample) != before;
    ((uint8_t *)sample.state)[i] ^= 1;
  }
  ck_assert_uint_eq(covered, SAVED_SIZE);
  free(sample.state);
}

static void check_refused(const Sample *sample, const uint8_t *bytes, size_t size,
                          const char *word) {
  Error error;
  ck_assert(!state_load(&sample->layout, sample->state, bytes, size, &error));
  ck_assert_ptr_nonnull(strstr(error.message, word));
}

TEST(loading_names_what_is_wrong) {
  Sample sample = sample_filled();
  uint8_t bytes[SAVED_SIZE];
  state_save(&sample.layout, sample.state, bytes);
  check_refused(&sample, bytes, SAVED_SIZE - 1, "48 bytes");
  bytes[SAVED_SIZE - 1] = 4;
  check_refused(&sample, bytes, SAVED_SIZE, "bytes holds 4");
  memcpy(bytes + WEIGHTS_IN_SAVED + 20, &(float){NAN}, 4);
  check_refused(&sample, bytes, SAVED_SIZE, "weights");
  bytes[16] = 3;
  check_refused(&sample, bytes, SAVED_SIZE, "status");
  bytes[7] = 0x80;
  check_refused(&sample, bytes, SAVED_SIZE, "seed");
  free(sample.state);
}

TEST(copying_takes_the_fields_that_match) {
  Sample from = sample_filled();
  Sample same = sample_make(3, 4);
  state_copy_fields(&same.layout, same.state, &from.layout, from.state, true);
  ck_assert(((float *)row(&same, "weights", 1))[2] == 6 && same.state->seed == 0);
  state_copy_fields(&same.layout, same.state, &from.layout, from.state, false);
  ck_assert_uint_eq(hash(&same), hash(&from));

  Sample wider = sample_make(4, 16);
  state_copy_fields(&wider.layout, wider.state, &from.layout, from.state, false);
  ck_assert(*(float *)row(&wider, "weights", 0) == 0 && *(uint8_t *)row(&wider, "bytes", 0) == 3);
  free(from.state);
  free(same.state);
  free(wider.state);
}

TEST_EACH(one_bad_value_is_found_anywhere_in_a_long_field, SIMD_AVX512 + 1) {
  enum { COLUMNS = 70, ROWS = 3 };
  Layout layout;
  layout_start(&layout, sizeof(State), (Simd)_i < simd_best() ? (Simd)_i : simd_best());
  layout_append(&layout, (Field){"weights", FIELD_F32, 0, COLUMNS, ROWS, 80, -1, 2});
  const Field *field = layout_find(&layout, "weights");
  State *state = state_allocate(&layout);
  ((float *)field_row(field, state, 0))[COLUMNS] = NAN; // padding
  const float values[] = {-1, 2, -0.0f, -1.0000001f, 2.0000002f, NAN, -NAN, INFINITY, -INFINITY};
  for (size_t place = 0; place < (size_t)ROWS * COLUMNS; place++) {
    float *value = (float *)field_row(field, state, place / COLUMNS) + place % COLUMNS;
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
      *value = values[i];
      ck_assert(state_check(&layout, state, &(Error){0}) == (i < 3));
    }
    *value = 0;
  }
  free(state);
}
