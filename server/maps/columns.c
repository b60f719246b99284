#include "maps/columns.h"

#include <ctype.h>
#include <math.h>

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

void columns_add(Columns *columns, Text title) {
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

size_t columns_found(const Columns *columns) {
  size_t found = 0;
  for (Column column = 0; column < COLUMNS; column++) {
    found += columns->of[column].fit != FIT_NONE;
  }
  return found;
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
