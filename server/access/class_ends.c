#include "access/class_ends.h"

#include "access/class_layout.h"

#include <stdio.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>

// So many names are in order by chance once in 120 lists.
enum { SORTED_NAMES_MIN = 5 };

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
  NO_PHRASE = 1 << 12, // a phrase begins with a capital and its last word does not: "Highest mark"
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
  bool ends_small = begins_small(last_space ? last_space + 1 : name);
  traits |= ends_small ? 0 : NO_SMALL_INITIAL;
  traits |= ends_small && !begins_small(name) ? 0 : NO_PHRASE;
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

// Whether it lacks a trait that all the others have, or leaves empty a cell that they all fill.
static bool is_unlike_others(const ClassLayout *layout, const ClassEntry *entry,
                             ClassEntry *const *users, size_t count) {
  bool may_be_header = entry == users[0] && !layout->header;
  uint64_t traits = may_be_header ? UINT64_MAX : NO_DIGIT | NO_COLON | NO_WORD_OF_TITLE | NO_PHRASE;
  uint64_t cells = count > 2 ? UINT64_MAX : 0; // one other row is no pattern
  for (size_t i = 0; i < count; i++) {
    if (users[i] != entry) {
      traits &= traits_of_name(users[i]->text);
      cells &= filled_cells(layout, users[i]->row);
    }
  }
  return (traits & ~traits_of_name(entry->text)) || (cells & ~filled_cells(layout, entry->row));
}

static const char *whole_name(const ClassEntry *entry) {
  return entry->text;
}

static const char *last_word(const ClassEntry *entry) {
  const char *space = strrchr(entry->text, ' ');
  return space ? space + 1 : entry->text;
}

static bool is_sorted(ClassEntry *const *users, size_t count,
                      const char *(*key)(const ClassEntry *)) {
  for (size_t i = 1; i < count; i++) {
    if (strcasecmp(key(users[i - 1]), key(users[i])) > 0) {
      return false;
    }
  }
  return true;
}

// Most lists are in alphabetical order, and a title above them is not.
static bool first_breaks_order(ClassEntry *const *users, size_t count) {
  if (count <= SORTED_NAMES_MIN || is_sorted(users, count, whole_name) ||
      is_sorted(users, count, last_word)) {
    return false;
  }
  return is_sorted(users + 1, count - 1, whole_name) || is_sorted(users + 1, count - 1, last_word);
}

// Whether an empty line follows the first row, and the others stand on consecutive lines.
static bool first_stands_apart(ClassEntry *const *users, size_t count) {
  const TableRow *first = users[0]->row;
  const TableRow *second = users[1]->row;
  bool has_gap = second == first + 1 && second->line > first->line + 1;
  return has_gap && count > 2 && users[count - 1]->row->line - second->line == count - 2;
}

static const ClassEntry *find_doubtful(const ClassLayout *layout, ClassEntry *const *users,
                                       size_t count) {
  if (!layout->header && (first_breaks_order(users, count) || first_stands_apart(users, count))) {
    return users[0];
  }
  if (is_unlike_others(layout, users[0], users, count)) {
    return users[0];
  }
  return is_unlike_others(layout, users[count - 1], users, count) ? users[count - 1] : NULL;
}

void class_ends_question(ClassLayout *layout, ClassEntry *const *users, size_t count) {
  const ClassEntry *entry =
      count > 1 && !*layout->question ? find_doubtful(layout, users, count) : NULL;
  if (entry) {
    snprintf(layout->question, sizeof layout->question,
             "line %zu, \"%.60s\", is unlike the others and may not be a person; skip it, or "
             "confirm the list by saying which line is the header, if any",
             entry->row->line, entry->text);
  }
}
