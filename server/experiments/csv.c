#include "experiments/csv.h"

#include "json/number.h"

#include <stdlib.h>
#include <string.h>

// A spreadsheet would take a cell that begins with one of these for a formula.
static bool opens_formula(char letter) {
  return letter == '=' || letter == '+' || letter == '-' || letter == '@';
}

// Room for `size` more bytes, or NULL.
static char *reserve(Csv *csv, size_t size) {
  if (csv->capacity - csv->length < size) {
    size_t capacity = 2 * (csv->length + size);
    char *text = realloc(csv->text, capacity);
    if (!text) {
      csv->failed = true;
      return NULL;
    }
    csv->text = text;
    csv->capacity = capacity;
  }
  return csv->text + csv->length;
}

// Every cell ends in a comma, which csv_end_line turns into the line's end.
static void end_cell(Csv *csv, size_t length) {
  csv->length += length;
  csv->text[csv->length++] = ',';
}

void csv_end_line(Csv *csv) {
  if (!csv->failed) {
    csv->text[csv->length - 1] = '\n';
  }
}

void csv_add_plain(Csv *csv, const char *text, size_t length) {
  char *cell = reserve(csv, length + 1);
  if (cell) {
    memcpy(cell, text, length);
    end_cell(csv, length);
  }
}

void csv_add_integer(Csv *csv, int64_t value) {
  char *cell = reserve(csv, NUMBER_TEXT_MAX + 1);
  if (cell) {
    end_cell(csv, number_print_integer(cell, value));
  }
}

void csv_add_real(Csv *csv, float value) {
  char *cell = reserve(csv, NUMBER_TEXT_MAX + 1);
  if (cell) {
    end_cell(csv, number_print_float(cell, value));
  }
}

void csv_add_word(Csv *csv, const char *word) {
  char *cell = reserve(csv, 2 * strlen(word) + 4);
  if (!cell) {
    return;
  }
  bool quoted = strpbrk(word, ",;\"") != NULL;
  char *end = quoted ? stpcpy(cell, "\"") : cell;
  if (opens_formula(word[strspn(word, " \t\r\n")])) {
    *end++ = '\'';
  }
  for (; *word; word++) {
    *end++ = (char)((unsigned char)*word < ' ' ? ' ' : *word);
    if (*word == '"') {
      *end++ = '"';
    }
  }
  end_cell(csv, (size_t)((quoted ? stpcpy(end, "\"") : end) - cell));
}

const char *csv_cut_cell(char **line) {
  char *cell = *line;
  char *end = cell;
  char *from = cell;
  for (bool quoted = false; *from && *from != '\n' && (quoted || *from != ','); from++) {
    if (*from != '"') {
      *end++ = *from;
    } else if (quoted && from[1] == '"') { // two quotes stand for one
      *end++ = *from++;
    } else {
      quoted = !quoted;
    }
  }
  *line = *from ? from + 1 : from;
  *end = '\0';
  return cell + (cell[0] == '\'' && opens_formula(cell[1]));
}
