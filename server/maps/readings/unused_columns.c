// A heading column with an unknown title would be passed over, and the readings of all headings
// averaged. No list of titles is long enough to prevent that, so this looks at the values. A column
// that is not used is suspect if it tells apart readings that differ at the same pose, or if the
// table has no heading and the column's values run round a turn. Clocks and row numbers would
// always be suspect, so they are passed over. But a robot that keeps turning has a heading that
// rises as a clock does, so rising is not enough to make a column a clock.
#include "maps/numerals.h"
#include "maps/readings/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  bool is_used;
  bool has_stalled; // some cell is not above the one before it
  bool has_text;
  double low, high;
  bool tells_apart;
} Evidence;

typedef struct {
  const Header *header;
  const Sense *sense;
  Cells cells[2];
  Evidence columns[];
} Survey;

static size_t count_used(const Header *header) {
  return COLUMNS - (header->of[COLUMN_HEADING].match == MATCH_NONE);
}

bool is_heading_in_doubt(const Header *header) {
  return !header->is_heading_settled && header->count > count_used(header);
}

static Text cell_at(const Cells *cells, size_t index) {
  return index < cells->count ? cells->items[index] : text_of("");
}

// Times and dates are in order as text.
static int compare_text(Text a, Text b) {
  size_t shared = text_length(a) < text_length(b) ? text_length(a) : text_length(b);
  int order = memcmp(a.start, b.start, shared);
  return order != 0 ? order : (int)text_length(a) - (int)text_length(b);
}

static void note_cell(Evidence *column, Text cell, const Text *before) {
  double value = 0;
  if (numeral_value(cell, &value)) {
    column->has_stalled |= value <= column->high;
    column->low = fmin(column->low, value);
    column->high = fmax(column->high, value);
  } else {
    column->has_stalled |= before && compare_text(cell, *before) <= 0;
    column->has_text |= text_length(cell) > 0;
  }
}

// Only the cells that a row has are visited, so the time is in proportion to the file's size.
static void survey_values(Survey *survey) {
  for (size_t i = 0; i < survey->sense->count; i++) {
    Cells *row = &survey->cells[i % 2];
    const Cells *previous = &survey->cells[(i + 1) % 2];
    cells_split(row, survey->sense->rows[i], survey->header->separator);
    for (size_t index = 0; index < row->count && index < survey->header->count; index++) {
      if (!survey->columns[index].is_used) {
        Text before = cell_at(previous, index);
        note_cell(&survey->columns[index], row->items[index], i > 0 ? &before : NULL);
      }
    }
  }
}

static void compare_rows(Survey *survey, size_t one, size_t other) {
  Cells *cells = survey->cells;
  cells_split(&cells[0], survey->sense->rows[one], survey->header->separator);
  cells_split(&cells[1], survey->sense->rows[other], survey->header->separator);
  for (size_t index = 0; index < cells[0].count && index < survey->header->count; index++) {
    Text a = cells[0].items[index];
    Text b = cell_at(&cells[1], index);
    // A blank is a note that was not made, and tells nothing apart.
    if (text_length(a) > 0 && text_length(b) > 0 && compare_text(a, b) != 0) {
      survey->columns[index].tells_apart = true;
    }
  }
}

static bool is_same_pose(const Reading *a, const Reading *b) {
  return a->at[AXIS_X] == b->at[AXIS_X] && a->at[AXIS_Y] == b->at[AXIS_Y] &&
         a->at[AXIS_HEADING] == b->at[AXIS_HEADING];
}

static int compare_poses(const void *one, const void *other) {
  const Reading *a = *(const Reading *const *)one;
  const Reading *b = *(const Reading *const *)other;
  for (int axis = 0; axis < AXES; axis++) {
    if (a->at[axis] != b->at[axis]) {
      return a->at[axis] < b->at[axis] ? -1 : 1;
    }
  }
  return (a > b) - (a < b);
}

// Resampling has already moved the readings that were taken at nearly one pose onto it.
static bool survey_repeats(Survey *survey, Error *error) {
  const Sense *sense = survey->sense;
  const Reading **sorted = calloc(sense->count, sizeof(const Reading *));
  if (!sorted) {
    return FAIL_NO_MEMORY(error);
  }
  for (size_t i = 0; i < sense->count; i++) {
    sorted[i] = &sense->readings[i];
  }
  qsort(sorted, sense->count, sizeof(const Reading *), compare_poses);
  for (size_t i = 1; i < sense->count; i++) {
    if (is_same_pose(sorted[i - 1], sorted[i]) && sorted[i - 1]->value != sorted[i]->value) {
      compare_rows(survey, (size_t)(sorted[i - 1] - sense->readings),
                   (size_t)(sorted[i] - sense->readings));
    }
  }
  free(sorted);
  return true;
}

// From 0 to a turn, or from half a turn below 0 to half above, and over three quarters of that.
static bool runs_round(const Evidence *column, double turn) {
  double slack = turn / 100;
  bool is_from_zero = column->low >= -slack && column->high <= turn + slack;
  bool is_about_zero = column->low >= -turn / 2 - slack && column->high <= turn / 2 + slack;
  return !column->has_text && (is_from_zero || is_about_zero) &&
         column->high - column->low >= 0.75 * turn - slack;
}

static bool refuse_column(Survey *survey, size_t index, const char *reason, Error *error) {
  Excerpt title = header_title(survey->header, index, survey->cells);
  return refuse_doubtful_heading(title.text, reason, error);
}

static bool is_clock(Survey *survey, size_t index) {
  static const char *const words[] = {
      "t",     "time", "timestamp", "stamp", "clock",  "date", "datetime", "elapsed", "s",
      "sec",   "secs", "seconds",   "ms",    "millis", "ns",   "n",        "i",       "id",
      "index", "row",  "sample",    "seq",   "step",   "tick", "frame",    "unnamed", NULL};
  const Evidence *column = &survey->columns[index];
  if (column->has_stalled) {
    return false;
  }
  bool is_unix_time = column->low > 1e8;
  bool counts_rows = column->high - column->low + 1 == (double)survey->sense->count;
  if (column->has_text || is_unix_time || (counts_rows && !runs_round(column, 360))) {
    return true;
  }
  Excerpt title = header_title(survey->header, index, survey->cells);
  return !*title.text || title_has_word(text_of(title.text), words);
}

static bool judge(Survey *survey, bool has_headings, Error *error) {
  size_t count = survey->header->count;
  size_t first_apart = count;
  for (size_t index = 0; index < count; index++) {
    const Evidence *column = &survey->columns[index];
    if (column->is_used || is_clock(survey, index)) {
      continue;
    }
    bool is_angular = runs_round(column, 2 * M_PI) || runs_round(column, 360);
    if (is_angular && !has_headings) {
      return refuse_column(survey, index, "is not used, but its values cover a full turn", error);
    }
    bool keeps_turning = !column->has_stalled && column->high - column->low >= 1.5 * M_PI;
    if (keeps_turning && !has_headings) {
      return refuse_column(survey, index, "is not used, but rises as if the robot kept turning",
                           error);
    }
    if (column->tells_apart && first_apart == count) {
      first_apart = index;
    }
  }
  if (first_apart < count) {
    return refuse_column(survey, first_apart,
                         "is not used, but tells apart readings at the same place", error);
  }
  return true;
}

bool check_unused_columns(const Header *header, const Sense *sense, bool has_headings,
                          Error *error) {
  if (!is_heading_in_doubt(header) ||
      (has_headings && header->of[COLUMN_HEADING].match == MATCH_EXACT)) {
    return true;
  }
  Survey *survey = calloc(1, sizeof *survey + header->count * sizeof(Evidence));
  if (!survey) {
    return FAIL_NO_MEMORY(error);
  }
  survey->header = header;
  survey->sense = sense;
  for (size_t index = 0; index < header->count; index++) {
    survey->columns[index] = (Evidence){.low = HUGE_VAL, .high = -HUGE_VAL};
  }
  for (Column column = 0; column < COLUMNS; column++) {
    if (header->of[column].match != MATCH_NONE) {
      survey->columns[header->of[column].index].is_used = true;
    }
  }
  survey_values(survey);
  bool passed = survey_repeats(survey, error) && judge(survey, has_headings, error);
  free(survey);
  return passed;
}
