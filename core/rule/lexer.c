#include "rule/lexer.h"

#include "rule/rule.h"

#include <stdlib.h>
#include <string.h>

enum { TAB_WIDTH = 8, NUMBER_LENGTH_MAX = 80 };

static const char *const keywords[] = {
    "False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
    "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
    "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
    "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield",    NULL};

// A symbol comes before any that begins it.
static const char *const symbols[] = {
    "(",  ")",  "[",  "]",  ",",  "...", ".",  "**=", "//=", "<<=", ">>=", "**",
    "//", "<<", ">>", "<=", ">=", "==",  "!=", "->",  ":=",  "+=",  "-=",  "*=",
    "/=", "%=", "@=", "&=", "|=", "^=",  "=",  "+",   "-",   "*",   "/",   "%",
    "@",  "&",  "|",  "^",  "~",  "<",   ">",  "{",   "}",   ":",   ";",   NULL};

static bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

// Letters beyond ASCII are allowed, since η and τ are natural names here.
static bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (unsigned char)c >= 0x80;
}

static bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

static bool begins_with(const char *text, const char *start) {
  return text[0] == start[0] && strncmp(text, start, strlen(start)) == 0;
}

static void advance(Lexer *lexer, size_t bytes) {
  for (; bytes > 0; bytes--) {
    char c = *lexer->at++;
    if (c == '\n' || (c == '\r' && *lexer->at != '\n')) {
      lexer->place = (Place){lexer->place.line + 1, 1};
    } else if ((c & 0xC0) != 0x80) {
      lexer->place.column++;
    }
  }
}

static void pass_line_end(Lexer *lexer) {
  advance(lexer, begins_with(lexer->at, "\r\n") ? 2 : 1);
}

static char *copy_text(Lexer *lexer, const char *text, size_t length) {
  return memcpy(pool_take(lexer->pool, length + 1), text, length);
}

Lexer lexer_start(Pool *pool, const char *source) {
  const char *byte_order_mark = "\xEF\xBB\xBF";
  if (begins_with(source, byte_order_mark)) {
    source += strlen(byte_order_mark);
  }
  return (Lexer){pool, source, {1, 1}, .indent_count = 1};
}

// Stops at the next token, or at the end of a logical line. It measures the indentation on the way.
static void skip_blanks(Lexer *lexer) {
  for (;;) {
    char c = *lexer->at;
    if (c == ' ' || c == '\t' || c == '\f') {
      if (!lexer->is_in_line) {
        lexer->indent += c == '\t' ? TAB_WIDTH - lexer->indent % TAB_WIDTH : c == ' ';
      }
      advance(lexer, 1);
    } else if (c == '#') {
      advance(lexer, strcspn(lexer->at, "\r\n"));
    } else if (c == '\\' && is_line_end(lexer->at[1])) {
      advance(lexer, 1);
      pass_line_end(lexer);
    } else if (is_line_end(c) && lexer->brackets > 0) {
      pass_line_end(lexer);
    } else if (is_line_end(c) && !lexer->is_in_line) {
      pass_line_end(lexer);
      lexer->indent = 0;
    } else {
      return;
    }
  }
}

// Returns TOKEN_END if the line is indented as the block is.
static TokenKind change_of_indent(Lexer *lexer) {
  int indent = *lexer->at ? lexer->indent : 0;
  int expected = lexer->indents[lexer->indent_count - 1];
  if (indent == expected) {
    return TOKEN_END;
  }
  if (indent > expected) {
    if (lexer->indent_count == INDENTS_MAX) {
      refuse_past_limit(lexer->pool, "blocks are nested more than %d deep", INDENTS_MAX);
    }
    lexer->indents[lexer->indent_count++] = indent;
    return TOKEN_INDENT;
  }
  lexer->indent_count--;
  if (indent > lexer->indents[lexer->indent_count - 1]) {
    refuse(lexer->pool, "this line's indentation matches no block above it");
  }
  return TOKEN_DEDENT;
}

static void read_number(Lexer *lexer, Token *token) {
  char digits[NUMBER_LENGTH_MAX + 1];
  size_t length = 0;
  for (char last = 0;; advance(lexer, 1)) {
    char c = *lexer->at;
    bool is_sign = (c == '+' || c == '-') && (last == 'e' || last == 'E');
    if (!is_digit(c) && !is_letter(c) && c != '.' && !is_sign) {
      break;
    }
    if (length == NUMBER_LENGTH_MAX) {
      refuse_past_limit(lexer->pool, "a number can have at most %d characters", NUMBER_LENGTH_MAX);
    }
    if (c != '_') {
      digits[length++] = last = c;
    }
  }
  digits[length] = '\0';
  char *end = NULL;
  token->number = strtod(digits, &end);
  if (!lexer->is_skipping && (*end || strpbrk(digits, "xX"))) {
    refuse(lexer->pool, "cannot read this number; write it like 12, 0.5 or 1e-3");
  }
  token->kind = strpbrk(digits, ".eE") ? TOKEN_REAL : TOKEN_INTEGER;
  token->text = copy_text(lexer, digits, length);
}

// Strings are only docstrings and names of parameters, so escapes are passed over but not read.
static void read_string(Lexer *lexer, Token *token) {
  char quote[4] = {*lexer->at};
  if (lexer->at[1] == quote[0] && lexer->at[2] == quote[0]) {
    quote[1] = quote[2] = quote[0];
  }
  advance(lexer, strlen(quote));
  const char *first = lexer->at;
  while (!begins_with(lexer->at, quote)) {
    if (!*lexer->at || (!quote[1] && is_line_end(*lexer->at))) {
      refuse(lexer->pool, "this string is never closed; end it with %s", quote);
    }
    advance(lexer, *lexer->at == '\\' && lexer->at[1] ? 2 : 1);
  }
  token->kind = TOKEN_STRING;
  token->text = copy_text(lexer, first, (size_t)(lexer->at - first));
  advance(lexer, strlen(quote));
}

static bool is_quote(char c) {
  return c == '"' || c == '\'';
}

// Text that is copied from a paper or a web page has these in place of spaces, quotes and signs.
static bool is_typographic(const char *text) {
  const char *no_break_space = "\xC2\xA0";
  const char *times = "\xC3\x97";
  const char *punctuation = "\xE2\x80"; // U+2000 to U+203F
  const char *operators = "\xE2\x88";   // U+2200 to U+223F
  return begins_with(text, no_break_space) || begins_with(text, times) ||
         begins_with(text, punctuation) || begins_with(text, operators);
}

static void read_name(Lexer *lexer, Token *token) {
  size_t length = 0;
  while (is_letter(lexer->at[length]) || is_digit(lexer->at[length])) {
    if (is_typographic(lexer->at + length)) {
      advance(lexer, length);
      lexer->pool->place = lexer->place;
      refuse(lexer->pool, "this character is not the plain space, quote or sign that it looks "
                          "like; delete it, and type it again");
    }
    length++;
  }
  if (length > RULE_NAME_MAX) {
    refuse_past_limit(lexer->pool, "a name can have at most %d bytes", RULE_NAME_MAX);
  }
  token->kind = TOKEN_NAME;
  token->text = copy_text(lexer, lexer->at, length);
  advance(lexer, length);
  if (length == 1 && strchr("rRf", token->text[0]) && is_quote(*lexer->at)) {
    if (token->text[0] == 'f' && !lexer->is_skipping) {
      refuse(lexer->pool, "a rule cannot make text; keep the value in an attribute, and trace it");
    }
    read_string(lexer, token);
    return;
  }
  for (const char *const *keyword = keywords; *keyword; keyword++) {
    if (**keyword == *token->text && strcmp(*keyword, token->text) == 0) {
      token->kind = TOKEN_KEYWORD;
    }
  }
}

static void read_symbol(Lexer *lexer, Token *token) {
  const char *const *symbol = symbols;
  while (*symbol && !begins_with(lexer->at, *symbol)) {
    symbol++;
  }
  if (!*symbol) {
    char c = *lexer->at;
    refuse(lexer->pool, "the character %s has no meaning in Python",
           c > ' ' && c < 0x7F ? pool_print(lexer->pool, "%c", c) : "here");
  }
  if (strchr("([{", **symbol)) {
    lexer->brackets++;
  } else if (strchr(")]}", **symbol) && lexer->brackets > 0) {
    lexer->brackets--;
  }
  token->kind = TOKEN_SYMBOL;
  token->text = *symbol;
  advance(lexer, strlen(*symbol));
}

Token lexer_next(Lexer *lexer) {
  skip_blanks(lexer);
  Token token = {TOKEN_END, lexer->place, ""};
  lexer->pool->place = lexer->place;
  char c = *lexer->at;
  if (!lexer->is_in_line) {
    token.kind = change_of_indent(lexer);
    if (token.kind != TOKEN_END || !c) {
      return token;
    }
    lexer->is_in_line = true;
  }
  if (!c || is_line_end(c)) {
    lexer->is_in_line = false;
    token.kind = TOKEN_NEWLINE;
  } else if (is_digit(c) || (c == '.' && is_digit(lexer->at[1]))) {
    read_number(lexer, &token);
  } else if (is_quote(c)) {
    read_string(lexer, &token);
  } else if (is_letter(c)) {
    read_name(lexer, &token);
  } else {
    read_symbol(lexer, &token);
  }
  return token;
}
