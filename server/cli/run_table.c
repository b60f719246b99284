#include "cli/run_table.h"

#include "cli/arguments.h"
#include "experiments/interval.h"
#include "experiments/plan.h"
#include "experiments/summary.h"
#include "json/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_MAX = 48, GRIDS_MAX = 8, GRID_SIDE_MAX = 12, LABEL_MAX = 200, CELL_WIDTH = 26 };

// A row of the table: neighbouring conditions that differ only in the axes that are pooled.
typedef struct {
  const cJSON *first, *end;
  char label[LABEL_MAX];
} Row;

typedef struct {
  const cJSON *summary;
  const cJSON *pooled; // the first such axis; NULL for none
  Row rows[ROWS_MAX];
  size_t count;
  bool is_cut;
  int label_width;
} Table;

static const cJSON *axes_of(const Table *table) {
  return json_member(json_member(table->summary, "spec"), "axes");
}

static void print_value(char *text, size_t size, const cJSON *value) {
  if (cJSON_IsNumber(value)) {
    snprintf(text, size, "%.15g", value->valuedouble);
  } else if (cJSON_IsBool(value)) {
    snprintf(text, size, "%s", cJSON_IsTrue(value) ? "true" : "false");
  } else {
    snprintf(text, size, "%s", cJSON_IsString(value) ? value->valuestring : "-");
  }
}

static void write_label(char label[LABEL_MAX], const Table *table, const cJSON *condition) {
  const cJSON *coordinates = json_member(condition, "coordinates");
  print_value(label, LABEL_MAX, coordinates->child);
  for (const cJSON *axis = axes_of(table)->child; axis != table->pooled; axis = axis->next) {
    char value[40];
    print_value(value, sizeof value, json_member(coordinates, axis->string));
    size_t used = strlen(label);
    snprintf(label + used, LABEL_MAX - used, " %s=%s", axis->string, value);
  }
}

static void find_rows(Table *table) {
  table->count = 0;
  table->label_width = 0;
  const cJSON *condition = json_member(table->summary, "conditions")->child;
  for (; condition; condition = condition->next) {
    Row row = {condition};
    write_label(row.label, table, condition);
    if (!table->count || strcmp(row.label, table->rows[table->count - 1].label) != 0) {
      if (table->count == ROWS_MAX) {
        break;
      }
      table->rows[table->count++] = row;
      int width = (int)strlen(row.label);
      table->label_width = width > table->label_width ? width : table->label_width;
    }
    table->rows[table->count - 1].end = condition->next;
  }
  table->is_cut = condition != NULL;
}

// A few two-dimensional grids say more than a long table.
static bool is_gridded(const Table *table) {
  const cJSON *down = table->pooled;
  return down && down->next && !down->next->next && table->count <= GRIDS_MAX &&
         cJSON_GetArraySize(down) <= GRID_SIDE_MAX &&
         cJSON_GetArraySize(down->next) <= GRID_SIDE_MAX;
}

// Pools the last axes until the table is short, or its rows can each be shown as a grid.
static void choose_rows(Table *table) {
  find_rows(table);
  if (!table->is_cut) {
    return;
  }
  int axis_count = cJSON_GetArraySize(axes_of(table));
  table->pooled = cJSON_GetArrayItem(axes_of(table), axis_count - 2);
  find_rows(table);
  if (is_gridded(table)) {
    return;
  }
  for (int kept = axis_count - 1; kept >= 0; kept--) {
    table->pooled = cJSON_GetArrayItem(axes_of(table), kept);
    find_rows(table);
    if (!table->is_cut) {
      return;
    }
  }
}

static const cJSON *figure_of(const cJSON *condition, const char *outcome, const char *figure) {
  return json_member(json_member(json_member(condition, "outcomes"), outcome), figure);
}

// Of trials with that outcome, or of all for NULL.
static double count_in(const Row *row, const char *outcome) {
  double count = 0;
  for (const cJSON *condition = row->first; condition != row->end; condition = condition->next) {
    const cJSON *number =
        outcome ? figure_of(condition, outcome, "count") : json_member(condition, "trials");
    count += number ? number->valuedouble : 0;
  }
  return count;
}

static bool is_shown(const Table *table, const char *outcome) {
  for (const Row *row = table->rows; row < table->rows + table->count; row++) {
    if (count_in(row, outcome) > 0 || figure_of(row->first, outcome, "paper")) {
      return true;
    }
  }
  return false;
}

// Returns whether it showed a figure of the paper's.
static bool print_rate(const Row *row, const char *outcome) {
  Estimate rate = estimate_rate(count_in(row, outcome), count_in(row, NULL), Z_95);
  int width = printf("  %5.1f [%.1f, %.1f]", 100 * rate.value, 100 * rate.low, 100 * rate.high);
  const cJSON *paper = figure_of(row->first, outcome, "paper");
  width += paper ? printf(" (%.4g)", 100 * paper->valuedouble) : 0;
  printf("%*s", width < CELL_WIDTH + 2 ? CELL_WIDTH + 2 - width : 0, "");
  return paper != NULL;
}

static void print_rows(const Table *table) {
  const char *shown[OUTCOMES_MAX];
  size_t shown_count = 0;
  printf("%*s %9s", table->label_width, "", "trials");
  const cJSON *outcome = NULL;
  cJSON_ArrayForEach (outcome, json_member(table->summary, "outcomes")) {
    if (is_shown(table, outcome->valuestring)) {
      shown[shown_count++] = outcome->valuestring;
      printf("   %-*s", CELL_WIDTH - 1, outcome->valuestring);
    }
  }
  bool has_paper = false;
  for (const Row *row = table->rows; row < table->rows + table->count; row++) {
    double trials = count_in(row, NULL);
    printf("\n%-*s %9.0f", table->label_width, row->label, trials);
    for (size_t i = 0; trials > 0 && i < shown_count; i++) {
      has_paper |= print_rate(row, shown[i]);
    }
  }
  printf("%s\n\nPercent [95%% interval]%s", table->is_cut ? "\n..." : "",
         has_paper ? " (the paper's)" : "");
  for (const cJSON *axis = table->pooled; axis; axis = axis->next) {
    printf("%s%s", axis == table->pooled ? ", pooled over " : " and ", axis->string);
  }
  puts(".");
}

static void print_grid(const Table *table, const Row *row) {
  const cJSON *down = table->pooled;
  const cJSON *across = down->next;
  const char *outcome = json_member(table->summary, "outcomes")->child->valuestring;
  printf("\n%s: percent %s, %s down and %s across\n%8s", row->label, outcome, down->string,
         across->string, "");
  char text[12];
  for (const cJSON *value = across->child; value; value = value->next) {
    print_value(text, sizeof text, value);
    printf(" %6s", text);
  }
  const cJSON *line = NULL;
  for (const cJSON *condition = row->first; condition != row->end; condition = condition->next) {
    const cJSON *value = json_member(json_member(condition, "coordinates"), down->string);
    if (!cJSON_Compare(line, value, true)) {
      print_value(text, sizeof text, line = value);
      printf("\n%8s", text);
    }
    const cJSON *rate = figure_of(condition, outcome, "rate");
    snprintf(text, sizeof text, "%.1f", rate ? 100 * rate->valuedouble : 0);
    printf(" %6s", rate ? text : "-");
  }
  putchar('\n');
}

int print_results(const char *folder) {
  Error error;
  cJSON *summary = summary_read(folder, &error);
  if (!summary) {
    return report_failure(&error);
  }
  Table table = {summary};
  choose_rows(&table);
  print_rows(&table);
  for (size_t i = 0; is_gridded(&table) && i < table.count; i++) {
    print_grid(&table, &table.rows[i]);
  }
  printf("\nSeed %.0f. The results are in %s.\n", json_member(summary, "seed")->valuedouble,
         folder);
  cJSON_Delete(summary);
  return EXIT_SUCCESS;
}
