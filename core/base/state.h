// A state is one block of memory with no pointers in it. One list of named fields gives it saving,
// loading, hashing and copying between models. Whatever the list leaves out is padding or a cache,
// so a kernel's layout can change without changing a hash.
#pragma once

#include "base/error.h"
#include "base/simd.h"
#include "base/sink.h"

#include <stddef.h>
#include <stdint.h>

typedef enum { EPISODE_RUNNING, EPISODE_TERMINATED, EPISODE_TRUNCATED } EpisodeStatus;

// The first member of every world's state.
typedef struct {
  int64_t seed;
  int64_t episode_tick;
  int32_t status; // an EpisodeStatus
} State;

typedef enum { FIELD_U8, FIELD_I32, FIELD_U32, FIELD_I64, FIELD_F32 } FieldType;

enum { FIELD_RANK_MAX = 4 };

typedef struct {
  size_t rank, sizes[FIELD_RANK_MAX];
} FieldShape;

typedef struct {
  const char *name;
  FieldType type;
  size_t offset;
  size_t columns; // 0 for a single value
  size_t rows;    // 0 for a single value or a list
  size_t stride;  // elements from one row to the next; 0 when there is no padding
  // What a loaded or given value may be. Both 0 allows any finite value.
  double low, high;
  bool learned; // part of the `network` that users read, give and keep across episodes
  // For a field that users see in another shape than its rows and columns; otherwise all zero.
  FieldShape shape;
  // A row in memory may run along any axis of that shape. This is how far apart the row's elements
  // are in row-major order, which is the product of the sizes of the later axes.
  size_t spacing;
} Field;

enum { LAYOUT_FIELDS_MAX = 128, STATE_ALIGNMENT = 64 };

static inline size_t state_aligned(size_t size) {
  return (size + STATE_ALIGNMENT - 1) / STATE_ALIGNMENT * STATE_ALIGNMENT;
}

// Fields that lie end to end, or the rows of one that is padded. All in bytes.
typedef struct {
  size_t offset, size, rows, stride;
  size_t spacing; // above 1 for a field whose values are saved in another order
} StateRun;

typedef struct {
  size_t size, saved_size;
  Simd simd;
  size_t count, run_count;
  Field fields[LAYOUT_FIELDS_MAX];
  StateRun runs[LAYOUT_FIELDS_MAX];
} Layout;

// Starts a layout with a struct of `size` bytes that begins with a State.
void layout_start(Layout *layout, size_t size, Simd simd);
// Adds room at the end, aligned to STATE_ALIGNMENT, and returns its offset.
size_t layout_reserve(Layout *layout, size_t size);
// Adds a field whose memory is already part of the state.
void layout_add(Layout *layout, Field field);
// Adds a field at the end of the state, and returns its offset.
size_t layout_append(Layout *layout, Field field);
// Whether a state that was made with one layout can be used with the other.
bool layouts_agree(const Layout *a, const Layout *b);
const Field *layout_find(const Layout *layout, const char *name);
// A learned field may have the name of one that is not, since a rule's author chooses it.
const Field *layout_find_learned(const Layout *layout, const char *name);

static inline size_t field_rows(const Field *field) {
  return field->rows ? field->rows : 1;
}

static inline size_t field_columns(const Field *field) {
  return field->columns ? field->columns : 1;
}

static inline size_t field_stride(const Field *field) {
  return field->stride ? field->stride : field_columns(field);
}

static inline size_t field_count(const Field *field) {
  return field_rows(field) * field_columns(field);
}

// A row as it lies in memory.
void *field_row(const Field *field, const State *state, size_t row);
// The shape that users see, and a value by its place in that shape's row-major order.
FieldShape field_shape(const Field *field);
size_t field_element_offset(const Field *field, size_t index);
void *field_element(const Field *field, const State *state, size_t index);
// Writes a field of 32-bit values as a number or as nested lists.
void field_to_sink(Sink *sink, const Field *field, const State *state);
bool field_allows(const Field *field, double value);

// Zeroed and aligned; release it with free.
State *state_allocate(const Layout *layout);

// The place in memory of a run's 32-bit value, by its place in the saved order.
static inline size_t run_offset(const StateRun *run, size_t index) {
  size_t columns = run->size / 4;
  size_t row = index / (run->spacing * columns) * run->spacing + index % run->spacing;
  return run->offset + row * run->stride + index / run->spacing % columns * 4;
}

// The saved form is every field in order, little-endian, without padding.
size_t state_saved_size(const Layout *layout);
void state_save(const Layout *layout, const State *state, uint8_t *bytes);
// Checks the size and each field's range. On failure the state is not fit to use.
bool state_load(const Layout *layout, State *state, const uint8_t *bytes, size_t size,
                Error *error);
// XXH3 of the saved form.
uint64_t state_hash(const Layout *layout, const State *state);

// Copies one field's values to another of the same shape. Either their types are the same, or it
// converts 32-bit integers to floats.
void field_copy(const Field *to_field, State *to, const Field *from_field, const State *from);
// Copies each field that both layouts have with the same name and shape, if field_copy can.
void state_copy_fields(const Layout *to_layout, State *to, const Layout *from_layout,
                       const State *from, bool learned_only);
// Checks every field against its range.
bool state_check(const Layout *layout, const State *state, Error *error);
