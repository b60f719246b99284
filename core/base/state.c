#include "base/state.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "fields are saved as they lie in memory");

static size_t aligned(size_t size) {
  return (size + STATE_ALIGNMENT - 1) / STATE_ALIGNMENT * STATE_ALIGNMENT;
}

static size_t element_size(FieldType type) {
  return type == FIELD_U8 ? 1 : type == FIELD_I64 ? 8 : 4;
}

static size_t row_size(const Field *field) {
  return field_columns(field) * element_size(field->type);
}

void layout_start(Layout *layout, size_t size) {
  layout->size = aligned(size);
  layout->count = 0;
  layout_add(layout, (Field){"seed", FIELD_I64, offsetof(State, seed), .high = SEED_MAX});
  layout_add(layout,
             (Field){"episode_tick", FIELD_I64, offsetof(State, episode_tick), .high = 0x1p53});
  layout_add(layout,
             (Field){"status", FIELD_I32, offsetof(State, status), .high = EPISODE_TRUNCATED});
}

size_t layout_reserve(Layout *layout, size_t size) {
  size_t offset = layout->size;
  layout->size += aligned(size);
  return offset;
}

void layout_add(Layout *layout, Field field) {
  if (layout->count == LAYOUT_FIELDS_MAX) {
    abort(); // the list of fields is fixed by the code, so no input leads here
  }
  layout->fields[layout->count++] = field;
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
  size_t stride = field->stride ? field->stride : field_columns(field);
  return (char *)state + field->offset + row * stride * element_size(field->type);
}

bool field_allows(const Field *field, double value) {
  bool unbounded = field->low == 0 && field->high == 0;
  return unbounded ? isfinite(value) : value >= field->low && value <= field->high;
}

State *state_allocate(const Layout *layout) {
  State *state = aligned_alloc(STATE_ALIGNMENT, layout->size);
  return state ? memset(state, 0, layout->size) : NULL;
}

size_t state_saved_size(const Layout *layout) {
  size_t size = 0;
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    size += field_rows(field) * row_size(field);
  }
  return size;
}

void state_save(const Layout *layout, const State *state, uint8_t *bytes) {
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    for (size_t row = 0; row < field_rows(field); row++, bytes += row_size(field)) {
      memcpy(bytes, field_row(field, state, row), row_size(field));
    }
  }
}

bool state_load(const Layout *layout, State *state, const uint8_t *bytes, size_t size,
                Error *error) {
  if (size != state_saved_size(layout)) {
    return FAIL(error, ERROR_INVALID, "", "the saved state has %zu bytes, and its spec needs %zu",
                size, state_saved_size(layout));
  }
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    for (size_t row = 0; row < field_rows(field); row++, bytes += row_size(field)) {
      memcpy(field_row(field, state, row), bytes, row_size(field));
    }
  }
  return state_check(layout, state, error);
}

uint64_t state_hash(const Layout *layout, const State *state) {
  XXH3_state_t hasher;
  XXH3_INITSTATE(&hasher);
  XXH3_64bits_reset(&hasher);
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    // Rows with no padding between them go in as one, since each update has a cost of its own.
    size_t joined = field->stride ? 1 : field_rows(field);
    for (size_t row = 0; row < field_rows(field); row += joined) {
      XXH3_64bits_update(&hasher, field_row(field, state, row), joined * row_size(field));
    }
  }
  return XXH3_64bits_digest(&hasher);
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
    for (size_t row = 0; row < field_rows(field); row++) {
      memcpy(field_row(field, to, row), field_row(source, from, row), row_size(field));
    }
  }
}

static double element(FieldType type, const void *row, size_t column) {
  switch (type) {
  case FIELD_U8:
    return ((const uint8_t *)row)[column];
  case FIELD_I32:
    return ((const int32_t *)row)[column];
  case FIELD_U32:
    return ((const uint32_t *)row)[column];
  case FIELD_I64:
    return (double)((const int64_t *)row)[column];
  default:
    return (double)((const float *)row)[column];
  }
}

bool state_check(const Layout *layout, const State *state, Error *error) {
  for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
    for (size_t row = 0; row < field_rows(field); row++) {
      const void *values = field_row(field, state, row);
      for (size_t column = 0; column < field_columns(field); column++) {
        double value = element(field->type, values, column);
        if (!field_allows(field, value)) {
          return FAIL(error, ERROR_INVALID, "", "the state's %s holds %g, which is out of range",
                      field->name, value);
        }
      }
    }
  }
  return true;
}
