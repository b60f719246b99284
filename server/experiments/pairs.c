#include "experiments/pairs.h"

#include "experiments/rows.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool pairs_open(Pairs *pairs, const Plan *plan, RunCheckpoint *checkpoint, FILE *one, FILE *other,
                Error *error) {
  assert(plan->paired && checkpoint->shard.count == 1);
  *pairs = (Pairs){.plan = plan,
                   .checkpoint = checkpoint,
                   .offsets = calloc(plan->variants[0].condition_count, sizeof *pairs->offsets),
                   .later = {one},
                   .first = {other},
                   .offset = checkpoint->header_bytes,
                   .read = -1};
  if (!pairs->offsets || !one || !other) {
    return FAIL(error, ERROR_LIMIT, "", "out of memory, or too many open files");
  }
  return true;
}

static void close_cursor(RowCursor *cursor) {
  if (cursor->stream) {
    fclose(cursor->stream);
  }
  free(cursor->line);
}

void pairs_close(Pairs *pairs) {
  close_cursor(&pairs->later);
  close_cursor(&pairs->first);
  free(pairs->offsets);
  *pairs = (Pairs){0};
}

static bool fail_to_read(Error *error) {
  return FAIL(error, ERROR_STORAGE, "", "cannot read the rows back, to pair their trials");
}

static bool read_row(RowCursor *cursor, const Plan *plan, Error *error) {
  if (getline(&cursor->line, &cursor->capacity, cursor->stream) <= 0) {
    return fail_to_read(error);
  }
  cursor->rest = cursor->line;
  for (size_t i = 0; i < plan->coordinate_count; i++) {
    csv_cut_cell(&cursor->rest);
  }
  cursor->trial = strtoll(csv_cut_cell(&cursor->rest), NULL, 10);
  cursor->seed = strtoll(csv_cut_cell(&cursor->rest), NULL, 10);
  return true;
}

static bool is_boolean(const char *cell) {
  return strcmp(cell, "true") == 0 || strcmp(cell, "false") == 0;
}

// NaN for a cell that is empty, or a word.
static double number_in(const char *cell) {
  if (is_boolean(cell)) {
    return *cell == 't';
  }
  char *end = NULL;
  double number = strtod(cell, &end);
  return end != cell && *end == '\0' ? number : (double)NAN;
}

static void add_pair(const Plan *plan, Tally *tally, char *later, char *first) {
  const char *later_outcome = csv_cut_cell(&later);
  const char *first_outcome = csv_cut_cell(&first);
  for (size_t i = 0; i < plan->outcome_count; i++) {
    const char *outcome = plan->world->outcomes[i];
    Moments *moments = &tally->values[outcome_difference_at(plan, i)];
    moments_add(moments,
                (strcmp(later_outcome, outcome) == 0) - (strcmp(first_outcome, outcome) == 0));
    moments->booleans++;
  }
  for (size_t i = 0; i < plan->measure_count && !plan->measures[i].shape; i++) {
    const char *later_cell = csv_cut_cell(&later);
    const char *first_cell = csv_cut_cell(&first);
    double difference = number_in(later_cell) - number_in(first_cell);
    if (isfinite(difference)) {
      Moments *moments = &tally->values[measure_difference_at(plan, i)];
      moments_add(moments, difference);
      moments->booleans += is_boolean(later_cell) && is_boolean(first_cell);
    }
  }
}

// Pairs the later row that was read last. A client may have left its partner out.
static bool pair_row(Pairs *pairs, Tally *tally, Error *error) {
  const RowCursor *later = &pairs->later;
  RowCursor *first = &pairs->first;
  while (first->trial < later->trial && pairs->first_left > 0) {
    if (!read_row(first, pairs->plan, error)) {
      return false;
    }
    pairs->first_left--;
  }
  if (first->trial != later->trial) {
    return true;
  }
  if (first->seed != later->seed) {
    return FAIL(error, ERROR_INVALID, "rows",
                "the experiment is paired, but trial %" PRId64
                " of condition %zu has another seed than that trial of the first variant",
                later->trial, pairs->condition);
  }
  add_pair(pairs->plan, tally, later->rest, first->rest);
  return true;
}

// After a resume, this passes over the rows that were paired before.
static bool place_cursors(Pairs *pairs, const Tally *tally, Error *error) {
  const Plan *plan = pairs->plan;
  Condition condition;
  plan_condition(plan, pairs->condition, &condition);
  size_t baseline = condition_baseline(plan, &condition);
  pairs->first_left = tally_at(plan, pairs->checkpoint->tallies, baseline)->trials;
  pairs->first.trial = -1;
  if (fseeko(pairs->later.stream, pairs->offset, SEEK_SET) != 0 ||
      fseeko(pairs->first.stream, pairs->offsets[baseline], SEEK_SET) != 0) {
    return fail_to_read(error);
  }
  int64_t paired = tally->values[outcome_difference_at(plan, 0)].count;
  for (pairs->read = 0; pairs->read < paired; pairs->read++) {
    if (!read_row(&pairs->later, plan, error)) {
      return false;
    }
  }
  return true;
}

static bool pair_condition(Pairs *pairs, Tally *tally, Error *error) {
  if (tally->values[outcome_difference_at(pairs->plan, 0)].count == tally->trials) {
    return true;
  }
  if (pairs->read < 0 && !place_cursors(pairs, tally, error)) {
    return false;
  }
  for (; pairs->read < tally->trials; pairs->read++) {
    if (!read_row(&pairs->later, pairs->plan, error) || !pair_row(pairs, tally, error)) {
      return false;
    }
  }
  return true;
}

bool pairs_catch_up(Pairs *pairs, bool is_complete, Error *error) {
  const Plan *plan = pairs->plan;
  for (; pairs->condition < plan->condition_count; pairs->condition++) {
    Tally *tally = tally_at(plan, pairs->checkpoint->tallies, pairs->condition);
    if (pairs->condition < plan->variants[0].condition_count) {
      pairs->offsets[pairs->condition] = pairs->offset;
    } else if (!pair_condition(pairs, tally, error)) {
      return false;
    }
    if (tally->trials < plan->trials && !is_complete) {
      break;
    }
    pairs->offset += tally->bytes;
    pairs->read = -1;
  }
  return true;
}

Estimate difference_estimate(const Moments *differences, double repeats) {
  double count = (double)differences->count / repeats;
  if (differences->booleans < differences->count) {
    return estimate_mean(moments_mean(differences), moments_deviation(differences), count, Z_95);
  }
  // Each difference is -1, 0 or 1, so the two sums tell how many there are of each.
  double net = (double)(differences->sum >> 32) / repeats;
  double unequal = (double)(differences->squares >> 48) / repeats;
  return estimate_paired_rates((unequal + net) / 2, (unequal - net) / 2, count, Z_95);
}
