#include "access/class_layout.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>

enum { HEADER_ROW_MAX = 20, WORD_BYTES_MAX = 40 };

// These words only make the proposal. A list that has none of them is asked about.
static const char given_titles[] = " firstname first givenname givennames forename prenom vorname "
                                   "voornaam nombre nome ";
static const char family_titles[] = " lastname last familyname surname nomdefamille nachname "
                                    "familienname achternaam apellido apellidos cognome sobrenome ";
static const char name_titles[] = " name names fullname studentname pupilname displayname nom "
                                  "naam nombre nome namn navn 名前 氏名 姓名 имя фио ";
static const char person_titles[] = " student students pupil pupils learner learners participant "
                                    "participants member members eleve eleves etudiant etudiants "
                                    "schuler alumno alumnos estudiante ";
static const char login_titles[] = " username user users login ";
static const char email_titles[] = " email emails emailaddress mail courriel ";
static const char id_titles[] = " id studentid studentnumber studentno idnumber userid matricule "
                                "matrikelnummer ";
static const char heading_words[] = " class classe clase klasse course group groupe gruppe grupo "
                                    "section lab list liste lista roster register attendees people "
                                    "person ";
static const char summary_labels[] =
    " pointspossible possiblepoints maxpoints maximumpoints maxscore outof "
    "duedate total totals average overallaverage classaverage teststudent studenttest ";

// Words are compared without their case, accents, spaces and punctuation.
static bool is_among(const char *cell, const char *words) {
  size_t length = strlen(cell);
  uint8_t *folded =
      length > 0 && length <= WORD_BYTES_MAX
          ? u8_casefold((const uint8_t *)cell, length, NULL, UNINORM_NFD, NULL, &length)
          : NULL;
  if (!folded) {
    return false;
  }
  char word[WORD_BYTES_MAX + 3] = " ";
  size_t end = 1;
  for (size_t i = 0; i < length && end <= WORD_BYTES_MAX; i++) {
    bool is_accent = folded[i] == 0xcc; // the first of the two bytes of U+0300 to U+033F
    if (is_accent) {
      i++;
    } else if (isalnum(folded[i]) || folded[i] > 0x7f) {
      word[end++] = (char)folded[i];
    }
  }
  free(folded);
  word[end] = ' ';
  return end > 1 && strstr(words, word);
}

bool is_summary_label(const char *cell) {
  char label[WORD_BYTES_MAX + 1];
  size_t length = strcspn(cell, ":=(");
  while (length > 0 && isdigit((unsigned char)cell[length - 1]) && strchr(cell, ' ')) {
    length--; // as in "Total 25"
  }
  snprintf(label, sizeof label, "%.*s", (int)length, cell);
  return is_among(label, summary_labels);
}

bool has_word_of_title(const char *cell) {
  static const char *const lists[] = {given_titles,  family_titles, name_titles,
                                      person_titles, login_titles,  email_titles,
                                      id_titles,     heading_words, summary_labels};
  while (*cell) {
    size_t length = strcspn(cell, " _-:()");
    char word[WORD_BYTES_MAX + 1];
    snprintf(word, sizeof word, "%.*s", (int)length, cell);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
      if (is_among(word, lists[i])) {
        return true;
      }
    }
    cell += length > 0 ? length : 1;
  }
  return false;
}

static size_t find_title(const TableRow *row, const char *titles, size_t except) {
  for (size_t column = 0; column < row->count; column++) {
    if (column != except && is_among(row->cells[column], titles)) {
      return column;
    }
  }
  return NO_COLUMN;
}

static bool holds_whole_names(const Table *table, const TableRow *header, size_t column,
                              size_t part) {
  for (const TableRow *row = header + 1; row < table->rows + table->count; row++) {
    if (*table_cell(row, part) && !strstr(table_cell(row, column), table_cell(row, part))) {
      return false;
    }
  }
  return true;
}

// Beside a column of given names, "Name" may hold family names, and the other way round.
static NameColumns propose_columns(const Table *table, const TableRow *header) {
  size_t given = find_title(header, given_titles, NO_COLUMN);
  size_t family = find_title(header, family_titles, NO_COLUMN);
  if (given != NO_COLUMN && family != NO_COLUMN) {
    return (NameColumns){{given, family}, 2};
  }
  size_t part = given != NO_COLUMN ? given : family;
  size_t name = find_title(header, name_titles, part);
  if (name != NO_COLUMN && part != NO_COLUMN && !holds_whole_names(table, header, name, part)) {
    return part == given ? (NameColumns){{given, name}, 2} : (NameColumns){{name, family}, 2};
  }
  static const char *const likeliest_first[] = {name_titles, person_titles, login_titles,
                                                email_titles};
  for (size_t i = 0; name == NO_COLUMN && i < sizeof likeliest_first / sizeof(char *); i++) {
    name = find_title(header, likeliest_first[i], NO_COLUMN);
  }
  if (name == NO_COLUMN && header->count == 1) {
    name = part != NO_COLUMN ? part : find_title(header, id_titles, NO_COLUMN);
  }
  return (NameColumns){{name}, name != NO_COLUMN};
}

static NameColumns columns_by_title(const Table *table, const TableRow *header, const char *title) {
  if (!title) {
    return propose_columns(table, header);
  }
  for (size_t column = 0; column < header->count; column++) {
    if (strcasecmp(header->cells[column], title) == 0) {
      return (NameColumns){{column}, 1};
    }
  }
  return (NameColumns){0};
}

// The widest row near the top that has a title we know, since a heading above it may have one too.
static const TableRow *find_known_header(const Table *table, const char *title) {
  const TableRow *header = NULL;
  for (size_t i = 0; i < table->count && i < HEADER_ROW_MAX; i++) {
    const TableRow *row = &table->rows[i];
    if ((!header || row->filled > header->filled) && columns_by_title(table, row, title).count) {
      header = row;
    }
  }
  return header;
}

static size_t count_split_rows(const Table *table) {
  size_t count = 0;
  for (size_t i = 0; i < table->count; i++) {
    count += table->rows[i].count > 1;
  }
  return count;
}

// As in "Lovelace, Ada". No program puts a space after a separator.
static bool has_commas_only_in_names(Text text) {
  for (const char *at = text.start; at < text.end; at++) {
    if (*at == ',' && (at + 1 == text.end || at[1] != ' ')) {
      return false;
    }
  }
  return true;
}

// A header of several cells shows the separator. Failing that, it is the one in the most rows.
static char find_separator(Text text, const char *title) {
  char best = '\t';
  size_t best_score = 0;
  for (const char *separator = "\t;|,"; *separator; separator++) {
    Table table;
    Error ignored; // the rows that were read are enough to judge by
    table_read(&table, text, *separator, &ignored);
    const TableRow *header = find_known_header(&table, title);
    size_t score = count_split_rows(&table);
    if (header && header->count > 1) {
      score = TABLE_ROWS_MAX + 1 + header->filled;
    } else if (header && *separator == ',' && has_commas_only_in_names(text)) {
      score = 0;
    }
    if (score > best_score) {
      best = *separator;
      best_score = score;
    }
    table_clear(&table);
  }
  return best;
}

static size_t widest_row(const Table *table) {
  size_t widest = 0;
  for (size_t i = 1; i < table->count; i++) {
    widest = table->rows[i].filled > table->rows[widest].filled ? i : widest;
  }
  return widest;
}

static bool choose_header(ClassList *list, const ClassChoice *choice, Error *error) {
  const Table *table = &list->table;
  ClassLayout *layout = &list->layout;
  if (choice->has_header_line) {
    for (size_t i = 0; i < table->count; i++) {
      if (table->rows[i].line == choice->header_line) {
        layout->header = &table->rows[i];
      }
    }
    return layout->header || choice->header_line == 0 ||
           FAIL(error, ERROR_INVALID, "header_line", "no row starts on line %zu",
                choice->header_line);
  }
  const TableRow *header = find_known_header(table, choice->name_title);
  const TableRow *widest = &table->rows[widest_row(table)];
  if (widest->filled > 1 && (!header || header->count == 1)) {
    layout->header = widest;
    snprintf(layout->question, sizeof layout->question,
             "this may be several columns, with titles that hebbd does not know; say which line "
             "is the header, if any, and which columns hold the names");
    return true;
  }
  if (header && header->filled == 1 && header != table->rows && !choice->name_title &&
      find_title(header, name_titles, NO_COLUMN) == NO_COLUMN) {
    snprintf(layout->question, sizeof layout->question,
             "line %zu may be a header or a name; say which line is the header, if any",
             header->line);
  }
  layout->header = header;
  return true;
}

// The first column in which most rows have a cell that passes the test, or NO_COLUMN.
static size_t find_column_of(const ClassList *list, bool (*test)(const char *cell)) {
  const TableRow *first = list->layout.header ? list->layout.header + 1 : list->table.rows;
  const TableRow *end = list->table.rows + list->table.count;
  for (size_t column = 0; column < list->layout.column_count; column++) {
    ptrdiff_t passed = 0;
    for (const TableRow *row = first; row < end; row++) {
      passed += test(table_cell(row, column));
    }
    if (2 * passed > end - first) {
      return column;
    }
  }
  return NO_COLUMN;
}

static bool looks_like_email(const char *cell) {
  return strchr(cell, '@') != NULL;
}

static bool looks_like_name(const char *cell) {
  return *cell && !strpbrk(cell, "@0123456789");
}

static bool choose_columns(ClassList *list, const ClassChoice *choice, Error *error) {
  ClassLayout *layout = &list->layout;
  NameColumns *columns = &layout->name_columns;
  *columns = choice->name_columns;
  for (size_t i = 0; i < columns->count; i++) {
    if (columns->of[i] >= layout->column_count) {
      return FAIL(error, ERROR_INVALID, "name_columns", "the list has only %zu column%s",
                  layout->column_count, layout->column_count == 1 ? "" : "s");
    }
  }
  if (columns->count == 0 && layout->header) {
    *columns = columns_by_title(&list->table, layout->header, choice->name_title);
  }
  if (columns->count > 0) {
    return true;
  }
  if (choice->name_title) {
    return FAIL(error, ERROR_INVALID, "column", "the list has no column \"%s\"",
                choice->name_title);
  }
  size_t likeliest = find_column_of(list, looks_like_name);
  *columns = (NameColumns){{likeliest == NO_COLUMN ? 0 : likeliest}, 1};
  if (list->table.rows[widest_row(&list->table)].filled > 1 && !*layout->question) {
    snprintf(layout->question, sizeof layout->question, "say which columns hold the names");
  }
  return true;
}

bool class_layout_find(ClassList *list, Text text, const ClassChoice *choice, Error *error) {
  Table *table = &list->table;
  ClassLayout *layout = &list->layout;
  layout->email_column = NO_COLUMN;
  if (!table_read(table, text, find_separator(text, choice->name_title), error)) {
    return FAIL(error, error->kind, "list", "%s", error->message);
  }
  if (table->count == 0) {
    return true;
  }
  if (!choose_header(list, choice, error)) {
    return false;
  }
  layout->column_count = (layout->header ? layout->header : &table->rows[widest_row(table)])->count;
  if (layout->header) {
    layout->email_column = find_title(layout->header, email_titles, NO_COLUMN);
  }
  if (layout->email_column == NO_COLUMN) {
    layout->email_column = find_column_of(list, looks_like_email);
  }
  return choose_columns(list, choice, error);
}
