// The dialect of trials.csv: RFC 4180 with plain line feeds, in which a row is always one line.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Starts as zeros; running out of memory sets `failed`. Release `text` with free.
typedef struct {
  char *text;
  size_t length, capacity;
  bool failed;
} Csv;

// One cell, or several with commas between them, that needs no quoting.
void csv_add_plain(Csv *csv, const char *text, size_t length);
void csv_add_integer(Csv *csv, int64_t value);
void csv_add_real(Csv *csv, float value);
// Any text, which stays text in a spreadsheet.
void csv_add_word(Csv *csv, const char *word);
void csv_end_line(Csv *csv);

// Undoes csv_add_word in place, and moves `*line` on to the next cell.
const char *csv_cut_cell(char **line);
