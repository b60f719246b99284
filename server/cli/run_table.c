#include "cli/run_table.h"

#include "cli/arguments.h"
#include "experiments/checkpoint.h"
#include "experiments/interval.h"
#include "experiments/pairs.h"
#include "experiments/rows.h"
#include "json/reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_MAX = 48, GRIDS_MAX = 8, GRID_SIDE_MAX = 12, CELL_WIDTH = 26 };

// Neighbouring conditions, which differ only in the axes that are pooled.
typedef struct {
  const Variant *variant;
  size_t first;
  int64_t trials, outcomes[OUTCOMES_MAX];
  Moments differences[OUTCOMES_MAX]; // from the first variant, in a paired experiment
  Moments measure_difference;
  double repeats; // how many of its trials have each seed
  char label[200];
} Row;

typedef struct {
  const Plan *plan;
  const void *tallies;
  size_t kept; // the axes after so many are pooled
  Row rows[ROWS_MAX];
  size_t count;
  size_t measure; // whose differences are shown too; the plan's measure_count if there is none
} RateTable;

// How many of the variant's conditions make one row.
static size_t span_of(const Plan *plan, const Variant *variant, size_t kept) {
  size_t span = 1;
  for (size_t axis = kept; axis < plan->axis_count; axis++) {
    span *= variant->sweeps[axis].count ? variant->sweeps[axis].count : 1;
  }
  return span;
}

// Paired conditions that differ only on an axis that some variant lacks have the same seeds.
static double count_repeats(const Plan *plan, const Variant *variant, size_t kept) {
  double repeats = 1;
  for (size_t axis = kept; plan->paired && axis < plan->axis_count; axis++) {
    if (!plan->axes[axis].is_common && variant->sweeps[axis].count) {
      repeats *= (double)variant->sweeps[axis].count;
    }
  }
  return repeats;
}

static size_t count_rows(const Plan *plan, size_t kept) {
  size_t count = 0;
  for (size_t i = 0; i < plan->variant_count; i++) {
    count += plan->variants[i].condition_count / span_of(plan, &plan->variants[i], kept);
  }
  return count;
}

static bool makes_grids(const Plan *plan, size_t kept) {
  return kept + 2 == plan->axis_count && count_rows(plan, kept) <= GRIDS_MAX &&
         cJSON_GetArraySize(plan->axes[kept].values) <= GRID_SIDE_MAX &&
         cJSON_GetArraySize(plan->axes[kept + 1].values) <= GRID_SIDE_MAX;
}

// Pools the last axes until the table is short. A few two-dimensional grids say more than that.
static size_t axes_to_keep(const Plan *plan) {
  size_t kept = plan->axis_count;
  if (kept >= 2 && count_rows(plan, kept) > ROWS_MAX && makes_grids(plan, kept - 2)) {
    return kept - 2;
  }
  while (kept > 0 && count_rows(plan, kept) > ROWS_MAX) {
    kept--;
  }
  return kept;
}

typedef struct {
  char text[40];
} AxisLabel;

static AxisLabel value_at(const Plan *plan, size_t index, size_t axis) {
  Condition condition;
  plan_condition(plan, index, &condition);
  Csv cell = {0};
  rows_add_coordinate(&cell, &condition, plan->axes[axis].name);
  AxisLabel value = {"-"};
  if (cell.length > 1) {
    snprintf(value.text, sizeof value.text, "%.*s", (int)cell.length - 1, cell.text);
  }
  free(cell.text);
  return value;
}

// Returns the condition after the row's last.
static size_t add_row(RateTable *table, size_t first) {
  const Plan *plan = table->plan;
  Row *row = &table->rows[table->count++];
  *row = (Row){plan_variant_of(plan, first), first};
  snprintf(row->label, sizeof row->label, "%s", row->variant->name);
  for (size_t axis = 0; axis < table->kept; axis++) {
    if (row->variant->sweeps[axis].count == 0) {
      continue;
    }
    size_t used = strlen(row->label);
    snprintf(row->label + used, sizeof row->label - used, " %s=%s", plan->axes[axis].name,
             value_at(plan, first, axis).text);
  }
  size_t end = first + span_of(plan, row->variant, table->kept);
  for (size_t i = first; i < end; i++) {
    const Tally *tally = tally_at(plan, table->tallies, i);
    row->trials += tally->trials;
    for (size_t outcome = 0; outcome < plan->outcome_count; outcome++) {
      row->outcomes[outcome] += tally->outcomes[outcome].count;
      if (plan->paired) {
        moments_join(&row->differences[outcome],
                     &tally->values[outcome_difference_at(plan, outcome)]);
      }
    }
    if (table->measure < plan->measure_count) {
      moments_join(&row->measure_difference,
                   &tally->values[measure_difference_at(plan, table->measure)]);
    }
  }
  row->repeats = count_repeats(plan, row->variant, table->kept);
  return end;
}

static const cJSON *paper_rate(const RateTable *table, const Row *row, size_t outcome) {
  return json_member(row->variant->paper, table->plan->world->outcomes[outcome]);
}

static bool is_shown(const RateTable *table, size_t outcome) {
  for (const Row *row = table->rows; row < table->rows + table->count; row++) {
    if (row->outcomes[outcome] > 0 || paper_rate(table, row, outcome)) {
      return true;
    }
  }
  return false;
}

static void pad_cell(int width) {
  printf("%*s", width < CELL_WIDTH + 2 ? CELL_WIDTH + 2 - width : 0, "");
}

static void print_rate(const RateTable *table, const Row *row, size_t outcome) {
  Estimate rate = estimate_rate((double)row->outcomes[outcome] / row->repeats,
                                (double)row->trials / row->repeats, Z_95);
  int width = printf("  %5.1f [%.1f, %.1f]", 100 * rate.value, 100 * rate.low, 100 * rate.high);
  const cJSON *paper = paper_rate(table, row, outcome);
  width += paper ? printf(" (%.4g)", 100 * paper->valuedouble) : 0;
  pad_cell(width);
}

static void print_measure_difference(const RateTable *table, const Row *row) {
  if (row->measure_difference.count == 0) {
    return;
  }
  Estimate change = difference_estimate(&row->measure_difference, row->repeats);
  printf("  %s %+.3g", table->plan->measures[table->measure].name, change.value);
  if (isfinite(change.low)) {
    printf(" [%+.3g, %+.3g]", change.low, change.high);
  }
}

static void print_differences(const RateTable *table, int label_width) {
  const Plan *plan = table->plan;
  bool has_heading = false;
  for (const Row *row = table->rows; row < table->rows + table->count; row++) {
    if (row->differences[0].count == 0) {
      continue;
    }
    if (!has_heading) {
      printf("\nThe difference from %s on the same seeds, with outcomes in percentage points:\n",
             plan->variants[0].name);
      has_heading = true;
    }
    printf("%-*s %9" PRId64, label_width, row->label, row->differences[0].count);
    for (size_t outcome = 0; outcome < plan->outcome_count; outcome++) {
      if (is_shown(table, outcome)) {
        Estimate change = difference_estimate(&row->differences[outcome], row->repeats);
        pad_cell(printf(" %+6.1f [%+.1f, %+.1f]", 100 * change.value, 100 * change.low,
                        100 * change.high));
      }
    }
    print_measure_difference(table, row);
    putchar('\n');
  }
}

static void print_rows(const RateTable *table) {
  const Plan *plan = table->plan;
  const Row *end = table->rows + table->count;
  int label_width = 0;
  bool has_paper = false;
  for (const Row *row = table->rows; row < end; row++) {
    label_width = (int)strlen(row->label) > label_width ? (int)strlen(row->label) : label_width;
    has_paper |= cJSON_GetArraySize(row->variant->paper) > 0;
  }
  printf("%*s %9s", label_width, "", "trials");
  for (size_t outcome = 0; outcome < plan->outcome_count; outcome++) {
    if (is_shown(table, outcome)) {
      printf("   %-*s", CELL_WIDTH - 1, plan->world->outcomes[outcome]);
    }
  }
  for (const Row *row = table->rows; row < end; row++) {
    printf("\n%-*s %9" PRId64, label_width, row->label, row->trials);
    for (size_t outcome = 0; row->trials && outcome < plan->outcome_count; outcome++) {
      if (is_shown(table, outcome)) {
        print_rate(table, row, outcome);
      }
    }
  }
  printf("%s\n\nPercent [95%% interval]%s", count_rows(plan, table->kept) > ROWS_MAX ? "\n..." : "",
         has_paper ? " (the paper's)" : "");
  for (size_t axis = table->kept; axis < plan->axis_count; axis++) {
    printf("%s%s", axis == table->kept ? ", pooled over " : " and ", plan->axes[axis].name);
  }
  puts(".");
  print_differences(table, label_width);
}

static void print_grid(const RateTable *table, const Row *row) {
  const Plan *plan = table->plan;
  size_t down = table->kept, across = down + 1;
  size_t columns = span_of(plan, row->variant, across);
  printf("\n%s: percent %s, %s down and %s across\n%8s", row->label, plan->world->outcomes[0],
         plan->axes[down].name, plan->axes[across].name, "");
  for (size_t i = 0; i < columns; i++) {
    printf(" %6s", value_at(plan, row->first + i, across).text);
  }
  size_t end = row->first + span_of(plan, row->variant, down);
  for (size_t line = row->first; line < end; line += columns) {
    printf("\n%8s", value_at(plan, line, down).text);
    for (size_t i = line; i < line + columns; i++) {
      const Tally *tally = tally_at(plan, table->tallies, i);
      if (tally->trials) {
        printf(" %6.1f", 100 * (double)tally->outcomes[0].count / (double)tally->trials);
      } else {
        printf(" %6s", "-");
      }
    }
  }
  putchar('\n');
}

// Rules that all end alike may still differ, as in their laps.
static size_t first_measure_that_differs(const Plan *plan, const void *tallies) {
  for (size_t measure = 0; plan->paired && measure < plan->measure_count; measure++) {
    for (size_t i = 0; i < plan->condition_count; i++) {
      const Moments *moments =
          &tally_at(plan, tallies, i)->values[measure_difference_at(plan, measure)];
      if (moments->min < 0 || moments->max > 0) {
        return measure;
      }
    }
  }
  return plan->measure_count;
}

int print_results(const Plan *plan, const char *folder) {
  Error error;
  RunCheckpoint checkpoint;
  if (!checkpoint_read(&checkpoint, plan, folder, &error)) {
    return report_failure(&error);
  }
  RateTable table = {plan, checkpoint.tallies, axes_to_keep(plan),
                     .measure = first_measure_that_differs(plan, checkpoint.tallies)};
  for (size_t next = 0; next < plan->condition_count && table.count < ROWS_MAX;) {
    next = add_row(&table, next);
  }
  print_rows(&table);
  for (size_t i = 0; makes_grids(plan, table.kept) && i < table.count; i++) {
    print_grid(&table, &table.rows[i]);
  }
  printf("\nSeed %" PRIu64 ". The results are in %s.\n", plan->seed, folder);
  checkpoint_clear(&checkpoint);
  return EXIT_SUCCESS;
}
