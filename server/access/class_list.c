#include "access/class_list.h"

#include "maps/text.h"

#include <csv.h>
#include <ctype.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

enum {
  CELLS_MAX = 64,
  CELL_SIZE = 4 * USER_NAME_LETTERS_MAX + 2,
  NAME_SIZE = 2 * CELL_SIZE,
  HEADER_LINE_MAX = 20
};

typedef struct {
  char cells[CELLS_MAX][CELL_SIZE];
  size_t count, filled;
} Row;

// Where the names are: in one column, or given names in one and family names in another.
typedef struct {
  char separator;
  size_t line; // of the header; 0 if there is none
  size_t cell_count, columns[2], column_count;
} Layout;

bool user_name_check(const char *name, Error *error) {
  Text whole = {name, name + strlen(name)};
  if (u8_check((const uint8_t *)name, text_length(whole))) {
    return FAIL(error, ERROR_INVALID, "name", "a name is not UTF-8; save the file as UTF-8");
  }
  size_t letters = 0;
  bool plain = true;
  ucs4_t letter = 0;
  for (const uint8_t *at = (const uint8_t *)name; (at = u8_next(&letter, at)); letters++) {
    plain = plain && letter != '/' && !uc_is_cntrl(letter) && !uc_is_property_bidi_control(letter);
  }
  return (plain && letters > 0 && letters <= USER_NAME_LETTERS_MAX &&
          text_length(text_trim(whole)) == text_length(whole)) ||
         FAIL(error, ERROR_INVALID, "name",
              "\"%s\" cannot be a name, which has 1 to %d characters, with no / or control "
              "character, and no space at either end",
              text_excerpt(whole).text, USER_NAME_LETTERS_MAX);
}

static void take_cell(void *bytes, size_t length, void *context) {
  Row *row = context;
  Text cell = length ? text_trim((Text){bytes, (char *)bytes + length}) : (Text){0};
  if (row->count < CELLS_MAX) {
    snprintf(row->cells[row->count++], CELL_SIZE, "%.*s", (int)text_length(cell),
             cell.start ? cell.start : "");
  }
  row->filled += text_length(cell) > 0;
}

static void end_row(int terminator, void *context) {
  (void)terminator, (void)context;
}

// A quoted cell, such as a remark, may go on over several lines.
static bool take_row(Lines *lines, char separator, Row *row) {
  struct csv_parser parser;
  Text line;
  row->count = row->filled = 0;
  if (!lines_take(lines, &line) || csv_init(&parser, 0) != 0) {
    return false;
  }
  csv_set_delim(&parser, (unsigned char)separator);
  csv_set_blk_size(&parser, 1 << 16);
  bool in_quotes = false;
  do {
    csv_parse(&parser, line.start, text_length(line), take_cell, end_row, row);
    for (const char *at = line.start; at < line.end; at++) {
      in_quotes ^= *at == '"';
    }
  } while (in_quotes && csv_parse(&parser, "\n", 1, take_cell, end_row, row) &&
           lines_take(lines, &line));
  csv_fini(&parser, take_cell, end_row, row);
  csv_free(&parser);
  return true;
}

// Titles are compared by their letters and digits alone. `titles` has spaces around each.
static bool find_title(const Row *row, const char *titles, size_t *column) {
  for (*column = 0; *column < row->count; ++*column) {
    char word[CELL_SIZE + 2] = " ";
    size_t length = 1;
    for (const char *letter = row->cells[*column]; *letter; letter++) {
      word[length] = (char)tolower((unsigned char)*letter);
      length += isalnum((unsigned char)*letter) || *letter & 0x80;
    }
    memcpy(word + length, " ", 2);
    if (length > 1 && strstr(titles, word)) {
      return true;
    }
  }
  return false;
}

static const char name_titles[] = " name names fullname studentname displayname ";

static size_t choose_columns(const Row *row, const char *wanted, size_t columns[2]) {
  for (*columns = 0; wanted && *columns < row->count; ++*columns) {
    if (strcasecmp(row->cells[*columns], wanted) == 0) {
      return 1;
    }
  }
  if (wanted) {
    return 0;
  }
  if (find_title(row, " firstname first givenname forename ", &columns[0]) &&
      find_title(row, " lastname last familyname surname ", &columns[1])) {
    return 2;
  }
  return find_title(row, name_titles, columns) ||
         find_title(row, " student students participant participants member members ", columns) ||
         find_title(row, " username user users login ", columns) ||
         find_title(row, " email emailaddress mail ", columns);
}

// The header is the widest row near the top that has a title we know, since a heading above it may
// have one too.
static Layout find_layout(Text text, const char *wanted, Row *row) {
  Layout best = {'\t', .column_count = 1};
  size_t most_filled = 0;
  for (const char *separator = ",;\t|"; *separator; separator++) {
    Lines lines = {.rest = text};
    while (lines.number < HEADER_LINE_MAX && take_row(&lines, *separator, row)) {
      Layout layout = {*separator, lines.number, row->count};
      layout.column_count = choose_columns(row, wanted, layout.columns);
      if (layout.column_count > 0 && row->filled > most_filled) {
        best = layout;
        most_filled = row->filled;
      }
    }
  }
  // A list of one column has no separator to show, and its names may hold commas.
  if (best.cell_count == 1) {
    best.separator = '\t';
  }
  return best;
}

// So that a list saved again, by another program, names the same users.
static bool spell_plainly(char *name, size_t size, Error *error) {
  for (char *space = name; (space = strstr(space, "\u00a0"));) {
    *space = ' ';
    memmove(space + 1, space + 2, strlen(space + 1));
  }
  uint8_t *composed =
      u8_normalize(UNINORM_NFC, (uint8_t *)name, strlen(name) + 1, NULL, &(size_t){0});
  if (!composed) {
    return FAIL_NO_MEMORY(error);
  }
  snprintf(name, size, "%s", composed);
  free(composed);
  return true;
}

static bool name_in_row(const Layout *layout, const Row *row, char *name, Error *error) {
  const char *parts[2] = {"", ""};
  for (size_t i = 0; i < layout->column_count; i++) {
    parts[i] = layout->columns[i] < row->count ? row->cells[layout->columns[i]] : "";
  }
  snprintf(name, NAME_SIZE, "%s%s%s", parts[0], *parts[0] && *parts[1] ? " " : "", parts[1]);
  if (layout->line == 0 && (row->filled > 1 || strpbrk(name, ",;|"))) {
    return FAIL(error, ERROR_INVALID, "",
                "this may be several columns; put a header above, with \"name\" over the names");
  }
  for (size_t i = layout->cell_count; layout->line && i < row->count; i++) {
    if (*row->cells[i]) {
      return FAIL(error, ERROR_INVALID, "", "there are more cells than the header's %zu",
                  layout->cell_count);
    }
  }
  return (*name || FAIL(error, ERROR_INVALID, "", "the name is missing")) &&
         spell_plainly(name, NAME_SIZE, error) && user_name_check(name, error);
}

static int compare_names(const void *a, const void *b) {
  return strcasecmp(a, b);
}

static bool add_name(ClassList *list, const char *name, Error *error) {
  if (tfind(name, &list->tree, compare_names)) {
    return FAIL(error, ERROR_INVALID, "",
                "\"%.200s\" is listed twice; tell the two apart, or take another column", name);
  }
  if (list->count == CLASS_LIST_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "a list may hold %d names", CLASS_LIST_MAX);
  }
  char *copy = strdup(name);
  if (!copy || !tsearch(copy, &list->tree, compare_names)) {
    free(copy);
    return FAIL_NO_MEMORY(error);
  }
  list->names[list->count++] = copy;
  return true;
}

static bool read_names(ClassList *list, Text text, const char *column, Row *row, Error *error) {
  Layout layout = find_layout(text, column, row);
  if (column && layout.line == 0) {
    return FAIL(error, ERROR_INVALID, "column", "the list has no column \"%s\"", column);
  }
  Lines lines = {.rest = text};
  char name[NAME_SIZE];
  size_t rows_above = 0;
  while (take_row(&lines, layout.separator, row)) {
    if (lines.number == layout.line && row->filled == 1 && rows_above > 0 && !column &&
        !find_title(row, name_titles, &(size_t){0})) {
      return FAIL(error, ERROR_INVALID, "list",
                  "line %zu may be a header or a name; begin the list with a line \"name\"",
                  lines.number);
    }
    rows_above += row->filled > 0;
    bool is_comment = row->filled == 1 && row->cells[0][0] == '#';
    if (lines.number > layout.line && row->filled > is_comment &&
        !(name_in_row(&layout, row, name, error) && add_name(list, name, error))) {
      return FAIL(error, error->kind, "list", "line %zu: %.350s", lines.number, error->message);
    }
  }
  return list->count > 0 || FAIL(error, ERROR_INVALID, "list", "the list has no names");
}

bool class_list_read(ClassList *list, const char *text, const char *column, Error *error) {
  Text decoded = {text, text + strlen(text)};
  char *storage = NULL;
  Row *row = malloc(sizeof *row);
  *list = (ClassList){(char **)calloc(CLASS_LIST_MAX, sizeof *list->names)};
  bool read = ((row && list->names) || FAIL_NO_MEMORY(error)) &&
              text_decode(&decoded, &storage, error) &&
              read_names(list, decoded, column, row, error);
  free(storage);
  free(row);
  return read;
}

void class_list_clear(ClassList *list) {
  tdestroy(list->tree, free);
  free((void *)list->names);
  *list = (ClassList){0};
}
