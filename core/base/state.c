#include "base/state.h"

#include "base/random.h"
#include "base/state_kernels.h"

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

static void add_run(Layout *layout, const Field *field) {
  StateRun run = {field->offset, row_size(field), field_rows(field),
                  field_stride(field) * element_size(field->type)};
  layout->saved_size += run.rows * run.size;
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
  if (layout->count == LAYOUT_FIELDS_MAX) {
    abort(); // the list of fields is fixed by the code, so no input leads here
  }
  layout->fields[layout->count++] = field;
  add_run(layout, &field);
}

size_t layout_append(Layout *layout, Field field) {
  field.offset =
      layout_reserve(layout, field_rows(&field) * field_stride(&field) * element_size(field.type));
  layout_add(layout, field);
  return field.offset;
}

const Field *layout_find(const Layout *layout, const char *name) {
  for (size_t i = 0; i < layout->count; i++) {
    if (strcmp(layout->fields[i].name, name) == 0) {
      return &layout->fields[i];
    }
  }
  return NULL;
}

void *field_row(const Field *field, const State *state, size_t row) {
  return (char *)state + field->offset + row * field_stride(field) * element_size(field->type);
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
  for (size_t row = 0; row < field_rows(to_field); row++) {
    memcpy(field_row(to_field, to, row), field_row(from_field, from, row), row_size(to_field));
  }
}

void state_copy_fields(const Layout *to_layout, State *to, const Layout *from_layout,
                       const State *from, bool learned_only) {
  for (size_t i = 0; i < to_layout->count; i++) {
    const Field *field = &to_layout->fields[i];
    if (learned_only && !field->learned) {
      continue;
    }
    const Field *source = layout_find(from_layout, field->name);
    if (!source || source->type != field->type || source->rows != field->rows ||
        source->columns != field->columns) {
      continue;
    }
    field_copy(field, to, source, from);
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
