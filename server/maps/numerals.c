#include "maps/numerals.h"

#include "maps/decimal.h"
#include "maps/draft.h"

#include <string.h>

enum { NUMERAL_LENGTH_MAX = 80 };

bool numeral_value(Text text, double *value) {
  static const char minus[] = "\xe2\x88\x92";
  char plain[NUMERAL_LENGTH_MAX];
  size_t length = 0;
  if (text_length(text) == 0 || text_length(text) > sizeof plain) {
    return false;
  }
  if (text_length(text) > 3 && memcmp(text.start, minus, 3) == 0) {
    plain[length++] = '-';
    text.start += 3;
  } else if (*text.start == '+' && !(text_length(text) > 1 && text.start[1] == '-')) {
    text.start++;
  }
  for (const char *at = text.start; at < text.end; at++) {
    plain[length++] = (char)(*at == ',' ? '.' : *at);
  }
  return length > 0 && decimal_read(plain, plain + length, value) == plain + length;
}

bool is_numeral(Text text) {
  return numeral_value(text, &(double){0});
}

// As in 1,234 and -12,345, but not 0,123 or 1234,567.
static bool may_group_thousands(Text text, const char *comma) {
  const char *first = comma;
  while (first > text.start && first[-1] >= '0' && first[-1] <= '9') {
    first--;
  }
  return text.end - comma == 4 && comma - first >= 1 && comma - first <= 3 && *first != '0';
}

static bool is_grouped(Text text) {
  size_t digits = 0;
  for (const char *at = text.start; at < text.end; at++) {
    if (*at >= '0' && *at <= '9') {
      digits++;
    } else if (!strchr("-+.,' \xc2\xa0", *at)) {
      return false;
    }
  }
  return digits > 3;
}

bool numerals_read(Numerals *numerals, Text text, size_t line, const char *what, double *value,
                   Error *error) {
  if (text.start == text.end || decimal_read(text.start, text.end, value) != text.end) {
    if (!numeral_value(text, value)) {
      return FAIL(error, ERROR_INVALID, "", "line %zu: %s must be a number%s, not \"%s\"", line,
                  what, is_grouped(text) ? " with no mark between thousands" : "",
                  text_excerpt(text).text);
    }
    const char *comma = memchr(text.start, ',', text_length(text));
    if (comma && !numerals->comma_line) {
      numerals->comma_line = line;
      numerals->first_comma = text_excerpt(text);
    }
    numerals->comma_is_decimal |= comma && !may_group_thousands(text, comma);
  }
  if (!numerals->point_line && memchr(text.start, '.', text_length(text))) {
    numerals->point_line = line;
  }
  if (!(fabs(*value) <= MAP_NUMBER_MAX)) {
    return FAIL(error, isfinite(*value) ? ERROR_LIMIT : ERROR_INVALID, "",
                "line %zu: %s must be a finite number from -%d to %d, not \"%s\"", line, what,
                MAP_NUMBER_MAX, MAP_NUMBER_MAX, text_excerpt(text).text);
  }
  return true;
}

bool numerals_agree(const Numerals *numerals, Error *error) {
  if (numerals->comma_line && numerals->point_line) {
    return FAIL(error, ERROR_INVALID, "",
                "line %zu: \"%s\" has a comma, but a number on line %zu has a point; use one "
                "decimal mark, and none between thousands",
                numerals->comma_line, numerals->first_comma.text, numerals->point_line);
  }
  if (numerals->comma_line && !numerals->comma_is_decimal) {
    return FAIL(error, ERROR_INVALID, "",
                "line %zu: the comma in \"%s\" may mark decimals or thousands; use a decimal "
                "point, and no mark between thousands",
                numerals->comma_line, numerals->first_comma.text);
  }
  return true;
}
