// Who is in a class list: a name on each line, or a table as a spreadsheet or a course system saves
// it. Reading one gives a proposal, which the user sees, and corrects with a ClassChoice.
#pragma once

#include "access/table.h"
#include "access/user_name.h"

#include <stdint.h>

enum { CLASS_LIST_MAX = 2000, NAME_COLUMNS_MAX = 4 };
#define NO_COLUMN SIZE_MAX

// The cells that are joined to make a name, counted from 0.
typedef struct {
  size_t of[NAME_COLUMNS_MAX], count;
} NameColumns;

// Zeros leave everything to be found.
typedef struct {
  bool has_header_line;
  size_t header_line; // 0 if there is no header
  NameColumns name_columns;
  const char *name_title; // in place of name_columns
  const size_t *skipped_lines;
  size_t skipped_count;
} ClassChoice;

typedef struct {
  const TableRow *header; // NULL if there is none
  size_t column_count;
  NameColumns name_columns;
  size_t email_column;
  char question[240]; // what the user must settle before an import; empty if all is clear
} ClassLayout;

typedef enum { ENTRY_USER, ENTRY_SKIPPED, ENTRY_PROBLEM } EntryKind;

typedef struct {
  const TableRow *row;
  EntryKind kind;
  char *text;        // the user's name, or why there is none
  const char *email; // or NULL
} ClassEntry;

// It starts as zeros.
typedef struct {
  Table table;
  ClassLayout layout;
  ClassEntry *entries; // one for each row but the header
  size_t count;
} ClassList;

// Fails only if there is nothing to show. Clear the list afterwards in any case.
bool class_list_read(ClassList *list, const char *text, const ClassChoice *choice, Error *error);
// Fails with the question, or else the first problem, or if the list has no users.
bool class_list_check(const ClassList *list, Error *error);
void class_list_clear(ClassList *list);
