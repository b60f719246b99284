// The syntax tree of a rule's text.
#pragma once

#include "rule/pool.h"

#include <string.h>

// Beside each kind is what its members hold. A list is linked by `next`.
typedef enum {
  SYNTAX_INTEGER,     // number
  SYNTAX_REAL,        // number
  SYNTAX_BOOLEAN,     // number
  SYNTAX_STRING,      // text
  SYNTAX_NONE,        //
  SYNTAX_ELLIPSIS,    //
  SYNTAX_NAME,        // text
  SYNTAX_TUPLE,       // (a...), where text is "(" or "["
  SYNTAX_DICT,        // {a...}, each an ARGUMENT
  SYNTAX_STAR,        // *a
  SYNTAX_MEMBER,      // a.text
  SYNTAX_INDEX,       // a[b]
  SYNTAX_SLICE,       // a:b:c, each of which may be NULL
  SYNTAX_CALL,        // a(b...)
  SYNTAX_ARGUMENT,    // text=a in a call, a dict or a definition; there, `a` may be NULL
  SYNTAX_UNARY,       // text a
  SYNTAX_BINARY,      // a text b
  SYNTAX_COMPARISON,  // a text b; number is 1 if `a` is the earlier part of a chain
  SYNTAX_LOGICAL,     // a text b, where text is "and" or "or"
  SYNTAX_CONDITIONAL, // b if a else c

  SYNTAX_EXPRESSION, // a
  SYNTAX_ASSIGN,     // a... = b
  SYNTAX_UPDATE,     // a text= b
  SYNTAX_IF,         // if a: b... else: c...
  SYNTAX_FOR,        // for a in b: c...
  SYNTAX_RETURN,     // return a, which may be NULL
  SYNTAX_ASSERT,     // assert a, text
  SYNTAX_IMPORT,     // makes text stand for the dotted name in a
  SYNTAX_FUNCTION,   // @c def text(a...): b...
  SYNTAX_CLASS,      // class text(a): b...
} SyntaxKind;

typedef struct Syntax {
  SyntaxKind kind;
  Place place;
  int height; // of this subtree, which is at most RULE_NESTING_MAX
  int size;   // its nodes
  const char *text;
  double number;
  struct Syntax *a, *b, *c, *next;
} Syntax;

// The file's statements.
Syntax *parse(Pool *pool, const char *source);

static inline bool is_word(const char *text, const char *word) {
  return text[0] == word[0] && strcmp(text, word) == 0;
}

// The first in a list with this kind and text, or NULL.
const Syntax *syntax_find(const Syntax *list, SyntaxKind kind, const char *text);
// Whether a list, or anything inside it, has this kind and text.
bool syntax_mentions(const Syntax *list, SyntaxKind kind, const char *text);
