#include "maps/readings/header.h"

#include "maps/formats.h"
#include "maps/numerals.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_LINE_MAX = 200, REQUIRED_COLUMNS = COLUMNS - 1 };

const char *const column_names[COLUMNS] = {"x", "y", "heading", "light", "sound"};

static const struct Unit {
  const char *name;
  bool of_angle;
  double scale;
} units[] = {
    {"m", false, 1},
    {"metres", false, 1},
    {"meters", false, 1},
    {"cm", false, 0.01},
    {"mm", false, 0.001},
    {"rad", true, 1},
    {"radians", true, 1},
    {"turns", true, 2 * M_PI},
    {"deg", true, M_PI / 180},
    {"degrees", true, M_PI / 180},
    {"\xc2\xb0", true, M_PI / 180},
    {"\xb0", true, M_PI / 180},
    {0},
};

// What the user has said of a column, as in {"heading_deg": "phi"}.
typedef struct {
  const char *title; // NULL if nothing was said, and empty if the table has no such column
  Text unit;
} Naming;

// 0 if the unit is not known.
static double scale_of(Text unit, Column column) {
  for (const struct Unit *known = units; known->name; known++) {
    if (text_is(unit, known->name) && known->of_angle == (column == COLUMN_HEADING)) {
      return known->scale;
    }
  }
  return 0;
}

// With no unit, a length is in metres. The unit of a heading is then judged from its values.
static double default_scale(Column column) {
  return column == COLUMN_HEADING ? 0 : 1;
}

static bool is_punctuation(char byte) {
  return ispunct((unsigned char)byte) || byte == ' ';
}

static Text without_punctuation(Text text) {
  while (text.start < text.end && is_punctuation(*text.start)) {
    text.start++;
  }
  while (text.start < text.end && is_punctuation(text.end[-1])) {
    text.end--;
  }
  return text;
}

// Parts "x (cm)" into its first word, which is returned, and the rest.
static Text split_title(Text title, Text *unit) {
  title = without_punctuation(title);
  const char *end = title.start;
  while (end < title.end && isalnum((unsigned char)*end)) {
    end++;
  }
  *unit = without_punctuation((Text){end, title.end});
  return (Text){title.start, end};
}

// Takes at least one byte of a title that is not empty, so a loop over its words ends.
static Text take_word(Text *title) {
  Text word = {title->start, title->start};
  while (word.end < title->end && !is_punctuation(*word.end)) {
    word.end++;
  }
  *title = without_punctuation((Text){word.end, title->end});
  return word;
}

static bool is_among(Text word, const char *const *words) {
  while (*words && !text_is(word, *words)) {
    words++;
  }
  return *words != NULL;
}

static bool read_naming(Naming namings[COLUMNS], const cJSON *item, Error *error) {
  Text unit;
  Text name = split_title(text_of(item->string), &unit);
  Column column = 0;
  while (column < COLUMNS && !text_is(name, column_names[column])) {
    column++;
  }
  if (column == COLUMNS ||
      (text_length(unit) > 0 && (column > COLUMN_HEADING || scale_of(unit, column) == 0))) {
    return FAIL(error, ERROR_INVALID, "columns",
                "the columns to name are x, y, heading, light and sound, perhaps with a unit as in "
                "x_cm or heading_deg, and not \"%s\"",
                text_excerpt(text_of(item->string)).text);
  }
  if (namings[column].title) {
    return FAIL(error, ERROR_INVALID, "columns", "the column of %s is named twice",
                column_names[column]);
  }
  namings[column] = (Naming){cJSON_IsString(item) ? item->valuestring : "", unit};
  return true;
}

static bool is_heading_synonym(Text name) {
  static const char *const words[] = {"theta", "yaw", "angle", "orientation", "direction", NULL};
  return is_among(name, words);
}

bool title_has_word(Text title, const char *const *words) {
  while (text_length(title) > 0) {
    Text word = take_word(&title);
    if (is_among(word, words)) {
      return true;
    }
  }
  return false;
}

// As in "sound level (dB)", and unlike "light_std" or "light_left".
static bool says_only_how_measured(Text rest) {
  static const char *const words[] = {
      "lux",    "lx",     "db",         "dba",        "spl",       "pa",   "v",   "mv",
      "volts",  "adc",    "counts",     "raw",        "a",         "u",    "au",  "level",
      "value",  "sensor", "reading",    "intensity",  "amplitude", "mean", "avg", "average",
      "median", "norm",   "normalised", "normalized", "percent",   NULL};
  while (text_length(rest) > 0) {
    if (!is_among(take_word(&rest), words)) {
      return false;
    }
  }
  return true;
}

static Title match_by_word(Text title, Column column) {
  Text unit;
  Text name = split_title(title, &unit);
  Title found = {.match = MATCH_NONE, .scale = default_scale(column)};
  if (text_is(name, column_names[column])) {
    found.match = MATCH_EXACT;
  } else if (column == COLUMN_HEADING && is_heading_synonym(name)) {
    found.match = MATCH_SYNONYM;
  }
  if (found.match == MATCH_NONE || text_length(unit) == 0) {
    return found;
  }
  if (column > COLUMN_HEADING) {
    found.match = says_only_how_measured(unit) ? MATCH_SYNONYM : MATCH_PREFIX;
  } else {
    found.scale = scale_of(unit, column);
    found.match = found.scale == 0 ? MATCH_PREFIX : found.match;
  }
  return found;
}

// The unit of a column that the user named is the one that they gave, or else the last word of its
// title, as in "bearing_deg". A word in brackets must be a unit.
static double scale_of_named(Text title, const Naming *naming, Column column) {
  if (text_length(naming->unit) > 0) {
    return scale_of(naming->unit, column);
  }
  Text words = without_punctuation(title);
  Text last = {words.end, words.end};
  while (last.start > words.start && !is_punctuation(last.start[-1])) {
    last.start--;
  }
  double scale = scale_of(last, column);
  bool is_bracketed = title.end[-1] == ')' || title.end[-1] == ']';
  return scale != 0 || is_bracketed ? scale : default_scale(column);
}

static bool is_named_title(Text title, const Naming *naming) {
  return naming->title && *naming->title && text_is(title, naming->title);
}

static Title match_title(Text title, Column column, const Naming namings[COLUMNS]) {
  if (is_named_title(title, &namings[column])) {
    return (Title){MATCH_NAMED, .scale = scale_of_named(title, &namings[column], column)};
  }
  bool is_taken = namings[column].title != NULL;
  for (Column other = 0; other < COLUMNS; other++) {
    is_taken |= is_named_title(title, &namings[other]);
  }
  return is_taken ? (Title){MATCH_NONE} : match_by_word(title, column);
}

static void add_title(Header *header, Text title, const Naming namings[COLUMNS]) {
  for (Column column = 0; column < COLUMNS; column++) {
    Title offer = match_title(title, column, namings);
    Title *best = &header->of[column];
    if (offer.match > best->match) {
      *best = offer;
      best->index = header->count;
      best->title = text_excerpt(title);
    } else if (offer.match != MATCH_NONE && offer.match == best->match) {
      best->is_ambiguous = true;
    }
  }
  header->count++;
}

// Gives the table's column `index` a unit that stands apart from its title. True if it is known.
static bool give_unit(Header *header, size_t index, Text cell, const Naming namings[COLUMNS]) {
  Text unit = without_punctuation(cell);
  for (Column column = 0; column < COLUMNS; column++) {
    Title *title = &header->of[column];
    if (title->match == MATCH_NONE || title->index != index || text_length(unit) == 0) {
      continue;
    }
    if (text_length(namings[column].unit) == 0) {
      title->scale = scale_of(unit, column);
      title->title = text_excerpt(cell);
    }
    return scale_of(unit, column) != 0;
  }
  return false;
}

// Where spaces separate the titles, the second word of "x (cm)" is not one.
static bool is_detached_unit(Text cell, char separator) {
  return separator == ' ' && (*cell.start == '(' || *cell.start == '[');
}

static size_t count_matches(const Header *header) {
  size_t count = 0;
  for (Column column = 0; column < COLUMNS; column++) {
    count += header->of[column].match != MATCH_NONE;
  }
  return count;
}

// The line as a header, with whichever separator matches the most columns.
static Header read_titles(Text line, const Naming namings[COLUMNS], Cells *cells) {
  // NumPy writes its header as a comment.
  while (line.start < line.end && (*line.start == '#' || *line.start == ' ')) {
    line.start++;
  }
  Header best = {0};
  for (const char *separator = ",;\t| "; *separator; separator++) {
    Header header = {.separator = *separator, .line = line};
    cells_split(cells, line, *separator);
    for (size_t i = 0; i < cells->count; i++) {
      if (is_detached_unit(cells->items[i], *separator)) {
        give_unit(&header, header.count - 1, cells->items[i], namings);
      } else {
        add_title(&header, cells->items[i], namings);
      }
    }
    if (count_matches(&header) > count_matches(&best)) {
      best = header;
    }
  }
  return best;
}

// Leaves the line's cells in `cells`.
static size_t count_numbers(Text line, char separator, Cells *cells) {
  cells_split(cells, line, separator);
  size_t count = 0;
  for (size_t i = 0; i < cells->count; i++) {
    count += is_numeral(cells->items[i]);
  }
  return count;
}

// A title or a comment may name the columns too, so the last such line above the numbers wins.
static Header find_titles(Text text, const Naming namings[COLUMNS], Cells *cells) {
  Header best = {0};
  Lines lines = {.rest = text};
  for (Text line; lines.number < HEADER_LINE_MAX && lines_take(&lines, &line);) {
    if (count_matches(&best) >= REQUIRED_COLUMNS &&
        count_numbers(line, best.separator, cells) >= REQUIRED_COLUMNS - 1) {
      break;
    }
    Header header = read_titles(line, namings, cells);
    size_t matches = count_matches(&header);
    if (matches >= count_matches(&best) || matches >= REQUIRED_COLUMNS) {
      best = header;
      best.below = lines;
    }
  }
  return best;
}

// Loggers put the units in a row of their own.
static void take_row_of_units(Header *header, const Naming namings[COLUMNS], Cells *cells) {
  Header with_units = *header;
  Text line;
  if (!lines_take(&with_units.below, &line) || count_numbers(line, header->separator, cells) > 0) {
    return;
  }
  bool has_unit = false;
  for (size_t i = 0; i < cells->count; i++) {
    has_unit |= give_unit(&with_units, i, cells->items[i], namings);
  }
  if (has_unit) {
    *header = with_units;
  }
}

bool is_readings(const MapSource *source) {
  if (cJSON_GetArraySize(source->columns) > 0) {
    return true;
  }
  Cells *cells = malloc(sizeof *cells);
  if (!cells) {
    return true; // so that the reader reports it
  }
  Header header = find_titles(source->content, (Naming[COLUMNS]){0}, cells);
  free(cells);
  if (count_matches(&header) < 2) {
    return false;
  }
  if (header.of[COLUMN_LIGHT].match || header.of[COLUMN_SOUND].match) {
    return true;
  }
  // A maze's comments may well speak of x, y and a heading.
  bool is_comment =
      header.line.start > source->content.start && strchr("# ", header.line.start[-1]);
  return !is_comment && header.separator != ' ';
}

bool refuse_doubtful_heading(const char *title, const char *reason, Error *error) {
  return FAIL(error, ERROR_INVALID, "columns",
              "the column \"%s\" %s. If it is the robot's heading, give it that title, or name it "
              "with --column \"heading=%s\" or in columns. If no column is, say --column heading= "
              "or give columns an empty heading",
              title, reason, title);
}

static bool check_column(const Header *header, Column column, const Naming *naming, Error *error) {
  const Title *title = &header->of[column];
  const char *name = column_names[column];
  size_t line = header->below.number;
  if (title->match == MATCH_NONE && naming->title && *naming->title) {
    return FAIL(error, ERROR_INVALID, "columns", "the table has no column \"%s\" to take as %s",
                text_excerpt(text_of(naming->title)).text, name);
  }
  if (title->match == MATCH_NONE && column != COLUMN_HEADING) {
    return FAIL(error, ERROR_INVALID, "",
                "line %zu: the header has no column \"%s\"; a table of readings needs x, y, light "
                "and sound. Name another title with --column %s=TITLE or in columns",
                line, name, name);
  }
  if (title->is_ambiguous) {
    return FAIL(error, ERROR_INVALID, "",
                "line %zu: more than one column could be %s; give just one that title, or name it "
                "with --column %s=TITLE or in columns",
                line, name, name);
  }
  if (column <= COLUMN_Y && title->scale == 0) {
    return FAIL(error, ERROR_INVALID, "", "line %zu: the unit of \"%s\" is none of m, cm and mm",
                line, title->title.text);
  }
  if (column == COLUMN_HEADING && title->match == MATCH_PREFIX) { // such as yaw_rate
    return refuse_doubtful_heading(title->title.text,
                                   "is titled like a heading, but not in deg, rad or turns", error);
  }
  if (column > COLUMN_HEADING && title->match == MATCH_PREFIX) {
    return FAIL(error, ERROR_INVALID, "columns",
                "line %zu: the column \"%s\" may hold something other than the %s itself. Give the "
                "right column the title %s, or name it with --column %s=TITLE or in columns",
                line, title->title.text, name, name, name);
  }
  return true;
}

bool header_read(Header *header, const MapSource *source, Cells *cells, Error *error) {
  Naming namings[COLUMNS] = {0};
  const cJSON *item = NULL;
  cJSON_ArrayForEach (item, source->columns) {
    if (!read_naming(namings, item, error)) {
      return false;
    }
  }
  *header = find_titles(source->content, namings, cells);
  take_row_of_units(header, namings, cells);
  for (Column column = 0; column < COLUMNS; column++) {
    if (!check_column(header, column, &namings[column], error)) {
      return false;
    }
  }
  header->is_heading_settled = namings[COLUMN_HEADING].title != NULL;
  return true;
}

Excerpt header_title(const Header *header, size_t index, Cells *cells) {
  cells_split(cells, header->line, header->separator);
  size_t passed = 0;
  for (size_t i = 0; i < cells->count; i++) {
    if (is_detached_unit(cells->items[i], header->separator)) {
      continue;
    }
    if (passed == index) {
      return text_excerpt(cells->items[i]);
    }
    passed++;
  }
  return (Excerpt){0};
}
