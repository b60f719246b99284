// What is reported of the end of each episode: a table with a column for each field that was asked
// for. Workers fill different rows at once.
#pragma once

#include "base/engine.h"
#include "scheduler/time_budget.h"
#include "json/writer.h"

enum { ENDING_FIELDS_MAX = 32 };

typedef enum { ENDING_READOUT, ENDING_REWARD, ENDING_POSE, ENDING_TICKS, ENDING_HASH } EndingKind;

typedef struct {
  const char *name;
  EndingKind kind;
  const Readout *readout;
  struct EndingCell *cells;
} EndingColumn;

// It starts as zeros.
typedef struct {
  const World *world;
  size_t rows, column_count;
  EndingColumn columns[ENDING_FIELDS_MAX];
  bool base64;
  size_t column, row; // that are to be written next
} Endings;

// `names` is a list of names or one name, and must outlive `endings`. NULL stands for "reward".
bool endings_choose(Endings *endings, const Spec *spec, const cJSON *names, size_t rows,
                    Error *error);
// The most memory that the cells and their text can take.
size_t endings_bytes(const Endings *endings);
bool endings_allocate(Endings *endings, Error *error);
void endings_clear(Endings *endings);

bool endings_note(const Endings *endings, size_t row, const Model *model, const Rollout *rollout,
                  Error *error);
// Writes the columns as members of the object that is open.
Work endings_write(Endings *endings, JsonWriter *writer, TimeBudget *time_budget);
