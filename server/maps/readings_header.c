#include "maps/readings_header.h"

#include "maps/formats.h"
#include "maps/numerals.h"

#include <ctype.h>
#include <string.h>

enum { HEADER_LINE_MAX = 200, REQUIRED_COLUMNS = COLUMNS - 1 };

const char *const column_names[COLUMNS] = {"x", "y", "heading", "light", "sound"};

// "x_error" gives way to "x (cm)" or "x", and "angle" to "heading".
enum { FIT_NONE, FIT_PREFIX, FIT_SYNONYM, FIT_EXACT };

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

static double scale_of(Text unit, Column column) {
  for (const struct Unit *known = units; known->name; known++) {
    if (text_is(unit, known->name) && known->of_angle == (column == COLUMN_HEADING)) {
      return known->scale;
    }
  }
  return 0;
}

static bool is_heading_synonym(Text name) {
  return text_is(name, "theta") || text_is(name, "yaw") || text_is(name, "angle") ||
         text_is(name, "orientation") || text_is(name, "direction");
}

static Text without_punctuation(Text text) {
  while (text.start < text.end && (ispunct((unsigned char)*text.start) || *text.start == ' ')) {
    text.start++;
  }
  while (text.start < text.end && (ispunct((unsigned char)text.end[-1]) || text.end[-1] == ' ')) {
    text.end--;
  }
  return text;
}

static struct Titled match(Text title, Column column) {
  Text name = without_punctuation(title);
  Text unit = {name.start, name.end};
  while (unit.start < unit.end && isalnum((unsigned char)*unit.start)) {
    unit.start++;
  }
  name.end = unit.start;
  unit = without_punctuation(unit);
  bool named = text_is(name, column_names[column]);
  if (!named && !(column == COLUMN_HEADING && is_heading_synonym(name))) {
    return (struct Titled){FIT_NONE};
  }
  bool bare = text_length(unit) == 0;
  double scale = bare && column != COLUMN_HEADING ? 1 : scale_of(unit, column);
  int fit = !bare && scale == 0 ? FIT_PREFIX : named ? FIT_EXACT : FIT_SYNONYM;
  return (struct Titled){.fit = fit, .title = text_excerpt(title), .scale = scale};
}

static void columns_add(Columns *columns, Text title) {
  for (Column column = 0; column < COLUMNS; column++) {
    struct Titled offer = match(title, column);
    struct Titled *best = &columns->of[column];
    offer.index = columns->count;
    if (offer.fit > best->fit) {
      *best = offer;
    } else if (offer.fit != FIT_NONE && offer.fit == best->fit) {
      best->repeated = true;
    }
  }
  columns->count++;
}

static size_t columns_found(const Columns *columns) {
  size_t found = 0;
  for (Column column = 0; column < COLUMNS; column++) {
    found += columns->of[column].fit != FIT_NONE;
  }
  return found;
}

// Gives the table's column `index` a unit that stands apart from its title. True if it is known.
static bool columns_give_unit(Columns *columns, size_t index, Text cell) {
  Text unit = without_punctuation(cell);
  for (Column column = 0; column < COLUMNS; column++) {
    struct Titled *titled = &columns->of[column];
    if (titled->fit && titled->index == index && text_length(unit) > 0) {
      titled->scale = scale_of(unit, column);
      titled->title = text_excerpt(cell);
      return titled->scale != 0;
    }
  }
  return false;
}

static void on_title(void *field, size_t length, void *data) {
  Header *header = data;
  Text title = text_trim((Text){field, (char *)field + length});
  bool spaced = header->separator == ' ';
  if (spaced && text_length(title) > 0 && (*title.start == '(' || *title.start == '[')) {
    columns_give_unit(&header->columns, header->columns.count - 1, title);
  } else if (length > 0 || !spaced) {
    columns_add(&header->columns, title);
  }
}

bool table_parser_start(struct csv_parser *parser, char separator) {
  if (csv_init(parser, CSV_STRICT | CSV_STRICT_FINI) != 0) {
    return false;
  }
  csv_set_delim(parser, (unsigned char)separator);
  csv_set_blk_size(parser, 1024);
  return true;
}

static void read_cells(Text line, char separator, void (*on_cell)(void *, size_t, void *),
                       void *data) {
  struct csv_parser parser;
  if (text_length(line) <= ROW_LENGTH_MAX && table_parser_start(&parser, separator)) {
    csv_parse(&parser, line.start, text_length(line), on_cell, NULL, data);
    csv_fini(&parser, on_cell, NULL, data);
    csv_free(&parser);
  }
}

static void count_number(void *field, size_t length, void *count) {
  *(size_t *)count += is_numeral((Text){field, (char *)field + length});
}

// A title or a comment may name the columns too, so the last such line above the numbers wins.
static Header find_titles(Text text) {
  Header best = {0};
  Lines lines = {.rest = text};
  for (Text line; lines.number < HEADER_LINE_MAX && lines_take(&lines, &line);) {
    // NumPy writes its header as a comment.
    Text titles = line;
    while (titles.start < titles.end && (*titles.start == '#' || *titles.start == ' ')) {
      titles.start++;
    }
    Header on_line = {0};
    for (const char *separator = ",;\t| "; *separator; separator++) {
      Header header = {.separator = *separator, .line = titles, .below = lines};
      read_cells(header.line, *separator, on_title, &header);
      on_line = columns_found(&header.columns) > columns_found(&on_line.columns) ? header : on_line;
    }
    size_t best_found = columns_found(&best.columns);
    size_t numbers = 0;
    if (best_found >= REQUIRED_COLUMNS) {
      read_cells(line, best.separator, count_number, &numbers);
    }
    if (numbers >= REQUIRED_COLUMNS - 1) {
      break;
    }
    size_t found = columns_found(&on_line.columns);
    best = found >= best_found || found >= REQUIRED_COLUMNS ? on_line : best;
  }
  return best;
}

typedef struct {
  Columns columns;
  size_t index;
  bool has_number, has_unit;
} UnitRow;

static void on_unit(void *field, size_t length, void *data) {
  UnitRow *row = data;
  Text cell = text_trim((Text){field, (char *)field + length});
  row->has_number |= is_numeral(cell);
  row->has_unit |= columns_give_unit(&row->columns, row->index++, cell);
}

Header header_find(Text text) {
  Header header = find_titles(text);
  // Loggers put the units in a row of their own.
  Lines below = header.below;
  Text line;
  UnitRow row = {header.columns};
  if (lines_take(&below, &line)) {
    read_cells(line, header.separator, on_unit, &row);
  }
  if (row.has_unit && !row.has_number) {
    header.columns = row.columns;
    header.below = below;
  }
  return header;
}

bool has_readings_header(Text text) {
  Header header = find_titles(text);
  const struct Titled *of = header.columns.of;
  // A maze's comments may well speak of x, y and a heading.
  bool senses = of[COLUMN_LIGHT].fit || of[COLUMN_SOUND].fit;
  bool commented = header.line.start > text.start && strchr("# ", header.line.start[-1]);
  return columns_found(&header.columns) >= 2 && (senses || (!commented && header.separator != ' '));
}

bool columns_check(const Columns *columns, size_t line, Error *error) {
  for (Column column = 0; column < COLUMNS; column++) {
    const struct Titled *titled = &columns->of[column];
    const char *name = column_names[column];
    if (titled->fit == FIT_NONE && column != COLUMN_HEADING) {
      return FAIL(error, ERROR_INVALID, "",
                  "line %zu: the header has no column \"%s\"; a table of readings needs x, y, "
                  "light and sound",
                  line, name);
    }
    if (titled->repeated) {
      return FAIL(error, ERROR_INVALID, "",
                  "line %zu: more than one column could be %s; give just one that title", line,
                  name);
    }
    if (column <= COLUMN_Y && titled->scale == 0) {
      return FAIL(error, ERROR_INVALID, "", "line %zu: the unit of \"%s\" is none of m, cm and mm",
                  line, titled->title.text);
    }
  }
  return true;
}
