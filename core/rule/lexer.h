// Python's tokens, with indentation turned into INDENT and DEDENT.
#pragma once

#include "rule/pool.h"

typedef enum {
  TOKEN_END,
  TOKEN_NEWLINE,
  TOKEN_INDENT,
  TOKEN_DEDENT,
  TOKEN_NAME,
  TOKEN_KEYWORD,
  TOKEN_SYMBOL,
  TOKEN_INTEGER,
  TOKEN_REAL,
  TOKEN_STRING,
} TokenKind;

typedef struct {
  TokenKind kind;
  Place place;
  const char *text; // a string's is what lies between its quotes
  double number;
} Token;

enum { INDENTS_MAX = 100 };

typedef struct {
  Pool *pool;
  const char *at; // in text that ends with a NUL
  Place place;
  int brackets;
  bool is_in_line;  // whether the logical line has had a token
  bool is_skipping; // in a block that never runs, where any string or number will do
  int indent, indents[INDENTS_MAX], indent_count;
} Lexer;

Lexer lexer_start(Pool *pool, const char *source);
Token lexer_next(Lexer *lexer);
