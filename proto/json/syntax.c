#include "json/syntax.h"

#include "json/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>

typedef struct {
  const char *at, *end;
  size_t values_left;
  const char *problem;
  int limit; // if one was passed, `problem` is its unit
} Scanner;

static bool refuse(Scanner *scanner, const char *problem) {
  scanner->problem = problem;
  return false;
}

static bool refuse_over(Scanner *scanner, int limit, const char *unit) {
  scanner->limit = limit;
  return refuse(scanner, unit);
}

static inline char peek(const Scanner *scanner) {
  return (char)(scanner->at < scanner->end ? *scanner->at : '\0');
}

static inline bool take(Scanner *scanner, char byte) {
  if (peek(scanner) != byte) {
    return false;
  }
  scanner->at++;
  return true;
}

static bool take_word(Scanner *scanner, const char *word) {
  size_t length = strlen(word);
  bool found = (size_t)(scanner->end - scanner->at) >= length && !memcmp(scanner->at, word, length);
  scanner->at += found ? length : 0;
  return found;
}

static inline void skip_space(Scanner *scanner) {
  for (char c; (c = peek(scanner)) == ' ' || c == '\n' || c == '\r' || c == '\t';) {
    scanner->at++;
  }
}

static inline bool take_digits(Scanner *scanner) {
  const char *at = scanner->at;
  while (at < scanner->end && *at >= '0' && *at <= '9') {
    at++;
  }
  bool found = at > scanner->at;
  scanner->at = at;
  return found;
}

// Says what is wrong where a value should begin, in the words of the usual mistakes.
static bool refuse_value(Scanner *scanner) {
  Scanner ahead = *scanner;
  if (take_word(&ahead, "NaN") || take_word(&ahead, "Infinity")) {
    return refuse(scanner, "a number must be finite");
  }
  if (peek(scanner) == '\'') {
    return refuse(scanner, "a string needs double quotes");
  }
  return refuse(scanner, peek(scanner) == '/' ? "JSON has no comments" : "expected a value");
}

static bool scan_number(Scanner *scanner) {
  const char *start = scanner->at;
  take(scanner, '-');
  const char *digits = scanner->at;
  if (!take_digits(scanner)) {
    return refuse_value(scanner);
  }
  if (*digits == '0' && scanner->at - digits > 1) {
    scanner->at = digits;
    return refuse(scanner, "a number cannot have a leading zero");
  }
  if (take(scanner, '.') && !take_digits(scanner)) {
    return refuse(scanner, "expected a digit after the point");
  }
  if (take(scanner, 'e') || take(scanner, 'E')) {
    scanner->at += peek(scanner) == '+' || peek(scanner) == '-';
    if (!take_digits(scanner)) {
      return refuse(scanner, "expected a digit in the exponent");
    }
  }
  if (scanner->at - start > JSON_NUMBER_LENGTH_MAX) {
    scanner->at = start;
    return refuse_over(scanner, JSON_NUMBER_LENGTH_MAX, "characters in a number");
  }
  return true;
}

// The code unit of a \uXXXX escape, or -1.
static long take_code_unit(Scanner *scanner) {
  char digits[5] = "";
  if (!take_word(scanner, "\\u")) {
    return -1;
  }
  for (int i = 0; i < 4; i++, scanner->at++) {
    digits[i] = peek(scanner);
    if (!isxdigit((unsigned char)digits[i])) {
      return -1;
    }
  }
  return strtol(digits, NULL, 16);
}

static bool scan_escape(Scanner *scanner) {
  Scanner ahead = *scanner;
  if (scanner->end - scanner->at > 1 && scanner->at[1] && strchr("\"\\/bfnrt", scanner->at[1])) {
    scanner->at += 2;
    return true;
  }
  long unit = take_code_unit(&ahead);
  if (unit <= 0) {
    return refuse(scanner, unit ? "unknown escape; write a backslash as \\\\"
                                : "a string cannot hold \\u0000");
  }
  enum { HIGH = 0xD800 >> 10, LOW = 0xDC00 >> 10 };
  if (unit >> 10 == LOW || (unit >> 10 == HIGH && take_code_unit(&ahead) / 1024 != LOW)) {
    return refuse(scanner, "half of a surrogate pair is not a character");
  }
  *scanner = ahead;
  return true;
}

static bool is_plain(uint8_t byte) {
  return (byte >= ' ') & (byte < 0x80) & (byte != '"') & (byte != '\\');
}

// A string of base64 may have megabytes, so whole blocks are passed over with vector instructions.
static const uint8_t *skip_plain(const uint8_t *at, const uint8_t *end) {
  enum { BLOCK = 64 };
  for (;;) {
    const uint8_t *stop = end - at > BLOCK ? at + BLOCK : end;
    while (at < stop && is_plain(*at)) {
      at++;
    }
    if (at < stop || at == end) {
      return at;
    }
    for (; end - at >= BLOCK; at += BLOCK) {
      uint8_t all_plain = 1;
      for (size_t i = 0; i < BLOCK; i++) {
        all_plain &= is_plain(at[i]);
      }
      if (!all_plain) {
        break;
      }
    }
  }
}

static bool scan_string(Scanner *scanner) {
  for (scanner->at++;;) {
    const uint8_t *end = (const uint8_t *)scanner->end;
    const uint8_t *at = skip_plain((const uint8_t *)scanner->at, end);
    scanner->at = (const char *)at;
    if (take(scanner, '"')) {
      return true;
    }
    if (at == end || *at < ' ') {
      return refuse(scanner, "expected a closing quote; control characters need escapes");
    }
    if (*at == '\\') {
      if (!scan_escape(scanner)) {
        return false;
      }
      continue;
    }
    int length = u8_mblen(at, (size_t)(end - at));
    if (length <= 0) {
      return refuse(scanner, "the text is not UTF-8");
    }
    scanner->at += length;
  }
}

static bool scan_key(Scanner *scanner) {
  if (peek(scanner) != '"') {
    return refuse(scanner, peek(scanner) == '/' ? "JSON has no comments"
                                                : "expected a name in double quotes");
  }
  if (!scan_string(scanner)) {
    return false;
  }
  skip_space(scanner);
  return take(scanner, ':') || refuse(scanner, "expected ':'");
}

static bool scan_value(Scanner *scanner, int depth);

static bool scan_members(Scanner *scanner, char closer, int depth) {
  if (depth > JSON_DEPTH_MAX) {
    return refuse_over(scanner, JSON_DEPTH_MAX, "levels of nesting");
  }
  scanner->at++;
  skip_space(scanner);
  while (!take(scanner, closer)) {
    if ((closer == '}' && !scan_key(scanner)) || !scan_value(scanner, depth)) {
      return false;
    }
    skip_space(scanner);
    if (take(scanner, ',')) {
      skip_space(scanner);
      if (peek(scanner) == closer) {
        return refuse(scanner, "a comma cannot come last");
      }
    } else if (peek(scanner) != closer) {
      return refuse(scanner, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
    }
  }
  return true;
}

static bool scan_value(Scanner *scanner, int depth) {
  skip_space(scanner);
  if (scanner->values_left-- == 0) {
    return refuse_over(scanner, JSON_VALUES_MAX, "values");
  }
  switch (peek(scanner)) {
  case '{':
    return scan_members(scanner, '}', depth + 1);
  case '[':
    return scan_members(scanner, ']', depth + 1);
  case '"':
    return scan_string(scanner);
  case 't':
  case 'f':
  case 'n':
    return take_word(scanner, "true") || take_word(scanner, "false") ||
           take_word(scanner, "null") || refuse_value(scanner);
  default:
    return scan_number(scanner);
  }
}

// Columns count characters, as editors do.
static void add_position(JsonFault *fault, const char *text, const char *at) {
  size_t line = 1;
  size_t column = 1;
  for (; text < at; text++) {
    line += *text == '\n';
    column = *text == '\n' ? 1 : column + ((*text & 0xC0) != 0x80);
  }
  size_t used = strlen(fault->message);
  snprintf(fault->message + used, sizeof fault->message - used, " (line %zu, column %zu)", line,
           column);
}

bool syntax_check(const char *text, size_t length, JsonFault *fault) {
  Scanner scanner = {text, text + length, JSON_VALUES_MAX};
  if (scan_value(&scanner, 0)) {
    skip_space(&scanner);
    if (scanner.at == scanner.end) {
      return true;
    }
    refuse(&scanner, "more text follows the value");
  }
  *fault = (JsonFault){.over_limit = scanner.limit != 0};
  if (scanner.limit) {
    snprintf(fault->message, sizeof fault->message, "the JSON has more than %d %s", scanner.limit,
             scanner.problem);
  } else {
    snprintf(fault->message, sizeof fault->message, "invalid JSON: %s",
             scanner.at == scanner.end ? "the text ends too soon" : scanner.problem);
  }
  add_position(fault, text, scanner.at);
  return false;
}

void syntax_locate(const char *text, size_t length, size_t value, JsonFault *fault) {
  Scanner scanner = {text, text + length, value};
  scan_value(&scanner, 0);
  add_position(fault, text, scanner.at);
}

JsonSpan json_next_span(JsonSpan container, JsonSpan previous) {
  Scanner scanner = {container.text, container.text + container.length, JSON_VALUES_MAX};
  while (peek(&scanner) != '{' && peek(&scanner) != '[') {
    scanner.at++;
  }
  bool has_keys = peek(&scanner) == '{';
  if (previous.text) {
    scanner.at = previous.text + previous.length;
    skip_space(&scanner);
  }
  scanner.at++;
  skip_space(&scanner);
  if (has_keys) {
    scan_key(&scanner);
    skip_space(&scanner);
  }
  const char *start = scanner.at;
  scan_value(&scanner, 0);
  return (JsonSpan){start, (size_t)(scanner.at - start)};
}
