#include "access/class_list.h"

#include "access/class_ends.h"
#include "access/class_layout.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uninorm.h>

// Enough for a name that is too long to be seen as such.
enum { NAME_SIZE = 8 * USER_NAME_LETTERS_MAX };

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
    ClassEntry *people[TABLE_ROWS_MAX];
    class_ends_question(&list->layout, people, list_users(list, people));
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
