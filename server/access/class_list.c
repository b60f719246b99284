#include "access/class_list.h"

#include "access/class_layout.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

// Enough for a name that is too long to be seen as such.
enum { NAME_SIZE = 8 * USER_NAME_LETTERS_MAX };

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
  bool has_good_length = letters > 0 && letters <= USER_NAME_LETTERS_MAX;
  bool is_trimmed = text_length(text_trim(whole)) == text_length(whole);
  if (plain && has_good_length && is_trimmed) {
    return true;
  }
  return FAIL(error, ERROR_INVALID, "name",
              "\"%s\" cannot be a name, which has 1 to %d characters, with no / or control "
              "character, and no space at either end",
              text_excerpt(whole).text, USER_NAME_LETTERS_MAX);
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

__attribute__((format(printf, 4, 5))) static bool set_entry(ClassEntry *entry, EntryKind kind,
                                                            Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = NULL;
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) {
    return FAIL_NO_MEMORY(error);
  }
  free(entry->text);
  entry->text = text;
  entry->kind = kind;
  return true;
}

static bool set_name(ClassEntry *entry, const char *name, Error *error) {
  Error fault;
  return user_name_check(name, &fault)
             ? set_entry(entry, ENTRY_USER, error, "%s", name)
             : set_entry(entry, ENTRY_PROBLEM, error, "%s", fault.message);
}

static bool have_same_cells(const TableRow *a, const TableRow *b) {
  for (size_t column = 0; column < a->count || column < b->count; column++) {
    if (strcmp(table_cell(a, column), table_cell(b, column)) != 0) {
      return false;
    }
  }
  return true;
}

// NULL if the row may be a person's.
static const char *reason_to_skip(const ClassLayout *layout, const ClassChoice *choice,
                                  const TableRow *row) {
  for (size_t i = 0; i < choice->skipped_count; i++) {
    if (choice->skipped_lines[i] == row->line) {
      return "you chose to skip it";
    }
  }
  if (layout->header && row < layout->header) {
    return "it is above the header";
  }
  if (layout->header && have_same_cells(row, layout->header)) {
    return "it repeats the header";
  }
  if (row->filled == 1 && row->cells[0][0] == '#') {
    return "it is a comment";
  }
  if (row->line == 1 && strncmp(row->cells[0], "sep=", strlen("sep=")) == 0) {
    return "it tells Excel the separator";
  }
  size_t first = 0;
  while (!*row->cells[first]) {
    first++;
  }
  bool may_be_part_of_name = layout->name_columns.count > 1 && row->filled > 1 &&
                             *table_cell(row, layout->name_columns.of[0]) &&
                             *table_cell(row, layout->name_columns.of[1]);
  return is_summary_label(row->cells[first]) && !may_be_part_of_name ? "it is not a person" : NULL;
}

static bool read_entry(ClassEntry *entry, const ClassLayout *layout, const ClassChoice *choice,
                       Error *error) {
  const TableRow *row = entry->row;
  const char *reason = reason_to_skip(layout, choice, row);
  if (reason) {
    return set_entry(entry, ENTRY_SKIPPED, error, "%s", reason);
  }
  for (size_t column = layout->column_count; column < row->count; column++) {
    if (*row->cells[column]) {
      return set_entry(entry, ENTRY_PROBLEM, error, "there are more cells than the header's %zu",
                       layout->column_count);
    }
  }
  char name[NAME_SIZE] = "";
  for (size_t i = 0; i < layout->name_columns.count; i++) {
    const char *part = table_cell(row, layout->name_columns.of[i]);
    size_t length = strlen(name);
    snprintf(name + length, sizeof name - length, "%s%s", length > 0 && *part ? " " : "", part);
  }
  if (!*name) {
    return set_entry(entry, ENTRY_PROBLEM, error, "the name is missing");
  }
  const char *email = table_cell(row, layout->email_column);
  entry->email = *email ? email : NULL;
  return spell_plainly(name, sizeof name, error) && set_name(entry, name, error);
}

static int compare_entries(const void *a, const void *b) {
  const ClassEntry *first = *(ClassEntry *const *)a;
  const ClassEntry *second = *(ClassEntry *const *)b;
  int order = strcasecmp(first->text, second->text);
  return order ? order : (first > second) - (first < second);
}

// An e-mail address tells namesakes apart even when the list comes again in another order.
static bool tell_apart(ClassEntry **namesakes, size_t count, Error *error) {
  for (size_t i = 0; i < count; i++) {
    ClassEntry *entry = namesakes[i];
    char name[NAME_SIZE];
    if (entry->email && strcasecmp(entry->email, entry->text) != 0) {
      snprintf(name, sizeof name, "%s (%s)", entry->text, entry->email);
    } else {
      snprintf(name, sizeof name, i == 0 ? "%s" : "%s (%zu)", entry->text, i + 1);
    }
    if (!set_name(entry, name, error)) {
      return false;
    }
  }
  return true;
}

// Of those who have one name, whoever has an earlier one's e-mail address is that person again.
static bool settle_namesakes(ClassEntry **namesakes, size_t count, Error *error) {
  size_t people = 0;
  for (size_t i = 0; i < count; i++) {
    ClassEntry *entry = namesakes[i];
    const ClassEntry *same = NULL;
    for (size_t j = 0; entry->email && j < people; j++) {
      if (namesakes[j]->email && strcasecmp(namesakes[j]->email, entry->email) == 0) {
        same = namesakes[j];
      }
    }
    if (!same) {
      namesakes[people++] = entry;
    } else if (!set_entry(entry, ENTRY_SKIPPED, error, "it repeats line %zu", same->row->line)) {
      return false;
    }
  }
  return people == 1 || tell_apart(namesakes, people, error);
}

// "Ann (2)" may be in the list as well as two of "Ann".
static bool refuse_namesakes(ClassEntry **namesakes, size_t count, Error *error) {
  for (size_t i = 1; i < count; i++) {
    if (!set_entry(namesakes[i], ENTRY_PROBLEM, error, "\"%s\" is the name on line %zu too",
                   namesakes[0]->text, namesakes[0]->row->line)) {
      return false;
    }
  }
  return true;
}

// `users` has room for every entry. Returns how many it got.
static size_t list_users(const ClassList *list, ClassEntry **users) {
  size_t count = 0;
  for (size_t i = 0; i < list->count; i++) {
    if (list->entries[i].kind == ENTRY_USER) {
      assert(list->entries[i].row && list->entries[i].text);
      users[count++] = &list->entries[i];
    }
  }
  return count;
}

static bool visit_namesakes(ClassList *list, bool (*visit)(ClassEntry **, size_t, Error *),
                            Error *error) {
  ClassEntry *users[TABLE_ROWS_MAX];
  size_t count = list_users(list, users);
  qsort((void *)users, count, sizeof(ClassEntry *), compare_entries);
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && strcasecmp(users[first]->text, users[end]->text) == 0) {
      end++;
    }
    if (end - first > 1 && !visit(users + first, end - first, error)) {
      return false;
    }
  }
  return true;
}

// Facts about the form of a name, as bits.
enum {
  NO_DIGIT = 1 << 0,
  DIGIT = 1 << 1,
  NO_COLON = 1 << 2,
  SPACE = 1 << 3,
  NO_SPACE = 1 << 4,
  AT_SIGN = 1 << 5,
  DOT = 1 << 6,
  SMALL_INITIAL = 1 << 7,
  NO_SMALL_INITIAL = 1 << 8, // of the last word, since a name may have "van" or "de" before that
  SMALL_LETTER = 1 << 9,
  NO_SMALL_LETTER = 1 << 10,
  NO_WORD_OF_TITLE = 1 << 11,
};

static bool begins_small(const char *word) {
  ucs4_t letter = 0;
  u8_next(&letter, (const uint8_t *)word);
  return uc_is_lower(letter);
}

static bool has_small_letter(const char *name) {
  ucs4_t letter = 0;
  for (const uint8_t *at = (const uint8_t *)name; (at = u8_next(&letter, at));) {
    if (uc_is_lower(letter)) {
      return true;
    }
  }
  return false;
}

static uint64_t traits_of_name(const char *name) {
  const char *last_space = strrchr(name, ' ');
  uint64_t traits = strpbrk(name, "0123456789") ? DIGIT : NO_DIGIT;
  traits |= strchr(name, ':') ? 0 : NO_COLON;
  traits |= last_space ? SPACE : NO_SPACE;
  traits |= strchr(name, '@') ? AT_SIGN : 0;
  traits |= strchr(name, '.') ? DOT : 0;
  traits |= begins_small(name) ? SMALL_INITIAL : 0;
  traits |= begins_small(last_space ? last_space + 1 : name) ? 0 : NO_SMALL_INITIAL;
  traits |= has_small_letter(name) ? SMALL_LETTER : NO_SMALL_LETTER;
  traits |= has_word_of_title(name) ? 0 : NO_WORD_OF_TITLE;
  return traits;
}

// Which cells a row fills, as bits. The name's own cells count as filled.
static uint64_t filled_cells(const ClassLayout *layout, const TableRow *row) {
  uint64_t filled = 0;
  for (size_t column = 0; column < row->count; column++) {
    filled |= (uint64_t)(*row->cells[column] != '\0') << column;
  }
  for (size_t i = 0; i < layout->name_columns.count; i++) {
    filled |= UINT64_C(1) << layout->name_columns.of[i];
  }
  return filled;
}

// Whether it lacks a trait, or leaves a cell empty, that all the others have.
static bool is_odd(const ClassLayout *layout, const ClassEntry *entry, ClassEntry *const *users,
                   size_t count) {
  bool may_be_header = entry == users[0] && !layout->header;
  uint64_t traits = may_be_header ? UINT64_MAX : NO_DIGIT | NO_COLON | NO_WORD_OF_TITLE;
  uint64_t cells = count > 2 ? UINT64_MAX : 0; // one other row is no pattern
  for (size_t i = 0; i < count; i++) {
    if (users[i] != entry) {
      traits &= traits_of_name(users[i]->text);
      cells &= filled_cells(layout, users[i]->row);
    }
  }
  return (traits & ~traits_of_name(entry->text)) || (cells & ~filled_cells(layout, entry->row));
}

// No list of words has every title and total. But they stand first or last, and are unlike the
// people's rows.
static void question_odd_ends(ClassList *list) {
  ClassLayout *layout = &list->layout;
  ClassEntry *users[TABLE_ROWS_MAX];
  size_t count = list_users(list, users);
  for (size_t end = 0; count > 1 && end < 2 && !*layout->question; end++) {
    const ClassEntry *entry = users[end * (count - 1)];
    if (is_odd(layout, entry, users, count)) {
      snprintf(layout->question, sizeof layout->question,
               "line %zu, \"%.60s\", is unlike the others and may not be a person; skip it, or "
               "confirm the list by saying which line is the header, if any",
               entry->row->line, entry->text);
    }
  }
}

static bool read_entries(ClassList *list, const ClassChoice *choice, Error *error) {
  list->entries = calloc(list->table.count + 1, sizeof *list->entries);
  if (!list->entries) {
    return FAIL_NO_MEMORY(error);
  }
  size_t users = 0;
  for (const TableRow *row = list->table.rows; row < list->table.rows + list->table.count; row++) {
    if (row == list->layout.header) {
      continue;
    }
    ClassEntry *entry = &list->entries[list->count++];
    entry->row = row;
    if (!read_entry(entry, &list->layout, choice, error)) {
      return false;
    }
    users += entry->kind == ENTRY_USER;
  }
  if (users > CLASS_LIST_MAX) {
    return FAIL(error, ERROR_LIMIT, "list", "a list may hold %d names", CLASS_LIST_MAX);
  }
  if (!choice->has_header_line) {
    question_odd_ends(list);
  }
  return visit_namesakes(list, settle_namesakes, error) &&
         visit_namesakes(list, refuse_namesakes, error);
}

bool class_list_read(ClassList *list, const char *text, const ClassChoice *choice, Error *error) {
  Text decoded = {text, text + strlen(text)};
  char *storage = NULL;
  *list = (ClassList){0};
  bool read = text_decode(&decoded, &storage, error) &&
              class_layout_find(list, decoded, choice, error) && read_entries(list, choice, error);
  free(storage);
  return read;
}

bool class_list_check(const ClassList *list, Error *error) {
  if (*list->layout.question) {
    return FAIL(error, ERROR_INVALID, "list", "%s", list->layout.question);
  }
  bool has_users = false;
  for (const ClassEntry *entry = list->entries; entry < list->entries + list->count; entry++) {
    if (entry->kind == ENTRY_PROBLEM) {
      return FAIL(error, ERROR_INVALID, "list", "line %zu: %.350s", entry->row->line, entry->text);
    }
    has_users |= entry->kind == ENTRY_USER;
  }
  return has_users || FAIL(error, ERROR_INVALID, "list", "the list has no names");
}

void class_list_clear(ClassList *list) {
  for (size_t i = 0; i < list->count; i++) {
    free(list->entries[i].text);
  }
  free(list->entries);
  table_clear(&list->table);
  *list = (ClassList){0};
}
