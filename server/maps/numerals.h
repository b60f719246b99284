// Numbers as people and spreadsheets write them, with a decimal point or a decimal comma.
#pragma once

#include "maps/text.h"

// What a file's numbers have shown of its decimal mark. It starts as zeros.
typedef struct {
  size_t point_line, comma_line; // the first with each mark
  Excerpt first_comma;
  bool comma_is_decimal; // some comma cannot be one that groups thousands
} Numerals;

// Takes a plus sign, a typeset minus and either decimal mark. False if the text is no number.
bool numeral_value(Text text, double *value);
// Whether the text is written as a number, finite or not.
bool is_numeral(Text text);

// Reads a finite number within MAP_NUMBER_MAX. An error names the line, and the number as `what`.
bool numerals_read(Numerals *numerals, Text text, size_t line, const char *what, double *value,
                   Error *error);

// After the last number: refuses a file in which a mark may have grouped thousands.
bool numerals_agree(const Numerals *numerals, Error *error);
