#include "base/state.h"

#include "base/random.h"
#include "base/state_kernels.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fields are saved as they lie in memory");

static size_t element_size(FieldType type) {
  return type == FIELD_U8 ? 1 : type == FIELD_I64 ? 8 : 4;
}

static size_t row_size(const Field *field) {
  return field_columns(field) * element_size(field->type);
}

void layout_start(Layout *layout, size_t size, Simd simd) {
  *layout = (Layout){.size = state_aligned(size), .simd = simd};
  layout_add(layout, (Field){"seed", FIELD_I64, offsetof(State, seed), .high = SEED_MAX});
  layout_add(layout,
             (Field){"episode_tick", FIELD_I64, offsetof(State, episode_tick), .high = 0x1p53});
  layout_add(layout,
             (Field){"status", FIELD_I32, offsetof(State, status), .high = EPISODE_TRUNCATED});
}

size_t layout_reserve(Layout *layout, size_t size) {
  size_t offset = layout->size;
  layout->size += state_aligned(size);
  return offset;
}

static StateRun run_of(const Field *field) {
  return (StateRun){field->offset, row_size(field), field_rows(field),
                    field_stride(field) * element_size(field->type), field->spacing};
}

static void add_run(Layout *layout, const Field *field) {
  StateRun run = run_of(field);
  layout->saved_size += run.rows * run.size;
  if (run.spacing > 1) {
    assert(element_size(field->type) == 4 && run.rows > 1);
    layout->runs[layout->run_count++] = run;
    return;
  }
  if (run.stride == run.size) {
    run = (StateRun){run.offset, run.rows * run.size, 1};
  }
  StateRun *last = layout->run_count > 0 ? &layout->runs[layout->run_count - 1] : NULL;
  if (last && last->rows == 1 && run.rows == 1 && last->offset + last->size == run.offset) {
    last->size += run.size;
  } else {
    layout->runs[layout->run_count++] = run;
  }
}

void layout_add(Layout *layout, Field field) {
  // A rule's `prepare` refuses more attributes than there is room for.
  assert(layout->count < LAYOUT_FIELDS_MAX);
  layout->fields[layout->count++] = field;
  add_run(layout, &field);
}

size_t layout_append(Layout *layout, Field field) {
  field.offset =
      layout_reserve(layout, field_rows(&field) * field_stride(&field) * element_size(field.type));
  layout_add(layout, field);
  return field.offset;
}

bool layouts_agree(const Layout *a, const Layout *b) {
  if (a->size != b->size || a->count != b->count) {
    return false;
  }
  for (size_t i = 0; i < a->count; i++) {
    const Field *first = &a->fields[i];
    const Field *second = &b->fields[i];
    if (first->offset != second->offset || first->type != second->type ||
        first->rows != second->rows || first->columns != second->columns ||
        first->spacing != second->spacing) {
      return false;
    }
  }
  return true;
}

const Field *layout_find(const Layout *layout, const char *name) {
  for (size_t i = 0; i < layout->count; i++) {
    if (strcmp(layout->fields[i].name, name) == 0) {
      return &layout->fields[i];
    }
  }
  return NULL;
}

static const Field *find_field(const Layout *layout, const char *name, bool learned) {
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    if (field->learned == learned && strcmp(field->name, name) == 0) {
      return field;
    }
  }
  return NULL;
}

const Field *layout_find_learned(const Layout *layout, const char *name) {
  return find_field(layout, name, true);
}

void *field_row(const Field *field, const State *state, size_t row) {
  return (char *)state + field->offset + row * field_stride(field) * element_size(field->type);
}

FieldShape field_shape(const Field *field) {
  if (field->shape.rank > 0 || field->columns == 0) {
    return field->shape;
  }
  return field->rows ? (FieldShape){2, {field->rows, field->columns}}
                     : (FieldShape){1, {field->columns}};
}

size_t field_element_offset(const Field *field, size_t index) {
  if (field->spacing > 1) {
    StateRun run = run_of(field);
    assert(run.size >= sizeof(int32_t)); // only 32-bit values are saved in another order
    return run_offset(&run, index);
  }
  size_t columns = field_columns(field);
  return field->offset +
         (index / columns * field_stride(field) + index % columns) * element_size(field->type);
}

void *field_element(const Field *field, const State *state, size_t index) {
  return (char *)state + field_element_offset(field, index);
}

static void write_axis(Sink *sink, const Field *field, const State *state, size_t axis,
                       size_t *index) {
  FieldShape shape = field_shape(field);
  const void *next = field_element(field, state, *index);
  if (axis == shape.rank) {
    if (field->type == FIELD_F32) {
      sink_real(sink, *(const float *)next);
    } else {
      sink_integer(sink, *(const int32_t *)next);
    }
    ++*index;
    return;
  }
  size_t size = shape.sizes[axis];
  bool is_row = axis + 1 == shape.rank && field->spacing <= 1 && size == field_columns(field);
  if (is_row && field->type == FIELD_F32) {
    sink_reals(sink, next, size);
    *index += size;
    return;
  }
  sink_open_list(sink);
  for (size_t i = 0; i < size; i++) {
    write_axis(sink, field, state, axis + 1, index);
  }
  sink_close_list(sink);
}

void field_to_sink(Sink *sink, const Field *field, const State *state) {
  assert(field->type == FIELD_F32 || field->type == FIELD_I32);
  write_axis(sink, field, state, 0, &(size_t){0});
}

bool field_allows(const Field *field, double value) {
  bool unbounded = field->low == 0 && field->high == 0;
  return unbounded ? isfinite(value) : value >= field->low && value <= field->high;
}

State *state_allocate(const Layout *layout) {
  size_t size = state_aligned(layout->size);
  State *state = aligned_alloc(STATE_ALIGNMENT, size);
  return state ? memset(state, 0, size) : NULL;
}

size_t state_saved_size(const Layout *layout) {
  return layout->saved_size;
}

void state_save(const Layout *layout, const State *state, uint8_t *bytes) {
  for (const StateRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
    if (run->spacing > 1) {
      for (size_t i = 0; i < run->rows * run->size / 4; i++, bytes += 4) {
        memcpy(bytes, (const char *)state + run_offset(run, i), 4);
      }
      continue;
    }
    for (size_t row = 0; row < run->rows; row++, bytes += run->size) {
      memcpy(bytes, (const char *)state + run->offset + row * run->stride, run->size);
    }
  }
}

bool state_load(const Layout *layout, State *state, const uint8_t *bytes, size_t size,
                Error *error) {
  if (size != layout->saved_size) {
    return FAIL(error, ERROR_INVALID, "", "the saved state has %zu bytes, and its spec needs %zu",
                size, layout->saved_size);
  }
  for (const StateRun *run = layout->runs; run < layout->runs + layout->run_count; run++) {
    if (run->spacing > 1) {
      for (size_t i = 0; i < run->rows * run->size / 4; i++, bytes += 4) {
        memcpy((char *)state + run_offset(run, i), bytes, 4);
      }
      continue;
    }
    for (size_t row = 0; row < run->rows; row++, bytes += run->size) {
      memcpy((char *)state + run->offset + row * run->stride, bytes, run->size);
    }
  }
  return state_check(layout, state, error);
}

uint64_t state_hash(const Layout *layout, const State *state) {
  return SIMD_PICK(layout->simd, state_kernels)->hash(layout, state);
}

void field_copy(const Field *to_field, State *to, const Field *from_field, const State *from) {
  bool converts = to_field->type != from_field->type;
  if (!converts && to_field->columns == from_field->columns &&
      to_field->spacing == from_field->spacing) {
    for (size_t row = 0; row < field_rows(to_field); row++) {
      memcpy(field_row(to_field, to, row), field_row(from_field, from, row), row_size(to_field));
    }
    return;
  }
  for (size_t i = 0; i < field_count(to_field); i++) {
    const void *value = field_element(from_field, from, i);
    if (converts) {
      *(float *)field_element(to_field, to, i) = (float)*(const int32_t *)value;
    } else {
      memcpy(field_element(to_field, to, i), value, element_size(to_field->type));
    }
  }
}

static bool can_copy(const Field *to, const Field *from) {
  FieldShape to_shape = field_shape(to);
  FieldShape from_shape = field_shape(from);
  if (memcmp(&to_shape, &from_shape, sizeof to_shape) != 0) {
    return false;
  }
  return to->type == from->type || (to->type == FIELD_F32 && from->type == FIELD_I32);
}

void state_copy_fields(const Layout *to_layout, State *to, const Layout *from_layout,
                       const State *from, bool learned_only) {
  for (size_t i = 0; i < to_layout->count; i++) {
    const Field *field = &to_layout->fields[i];
    if (learned_only && !field->learned) {
      continue;
    }
    const Field *source = find_field(from_layout, field->name, field->learned);
    if (source && can_copy(field, source)) {
      field_copy(field, to, source, from);
    }
  }
}

bool state_check(const Layout *layout, const State *state, Error *error) {
  const StateKernels *kernels = SIMD_PICK(layout->simd, state_kernels);
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    Extremes extremes = kernels->extremes(field, state);
    double value = field_allows(field, extremes.least) ? extremes.most : extremes.least;
    if (!field_allows(field, value)) {
      return FAIL(error, ERROR_INVALID, "", "the state's %s holds %g, which is out of range",
                  field->name, value);
    }
  }
  return true;
}
