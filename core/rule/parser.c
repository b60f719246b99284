// Recursive descent over the part of Python's grammar that a rule may use.
#include "rule/lexer.h"
#include "rule/rule.h"
#include "rule/syntax.h"

typedef struct {
  Pool *pool;
  Lexer lexer;
  Token token; // the next, not yet taken
} Parser;

// Python that is outside the subset, and the nearest thing that is in it.
static const struct {
  const char *word, *advice;
} unsupported[] = {
    {"while", "use for over a fixed range, with an if inside it"},
    {"break", "put the rest of the loop under an if, or return from a function that holds it"},
    {"continue", "put the rest of the loop under an if"},
    {"lambda", "define a function with def"},
    {"raise", "use assert, which ends the episode as diverged"},
    {"try", "test for the case with an if"},
    {"with", "remove it; a rule gives no warnings, so it needs no np.errstate"},
    {"global", "keep the value in an attribute of self"},
    {"nonlocal", "keep the value in an attribute of self"},
    {"del", "remove it"},
    {"yield", "return the values"},
    {"async", "use a plain def"},
    {"await", "remove it"},
    {"for", "fill an array in a for statement, or use whole-array operations"},
    {"in", "compare with == and join the tests with or"},
    {":=", "assign on a line of its own"},
};

static bool is_next(const Parser *parser, const char *word) {
  TokenKind kind = parser->token.kind;
  return (kind == TOKEN_SYMBOL || kind == TOKEN_KEYWORD) && is_word(parser->token.text, word);
}

static Token take(Parser *parser) {
  Token token = parser->token;
  parser->token = lexer_next(&parser->lexer);
  return token;
}

static bool accept(Parser *parser, const char *word) {
  if (!is_next(parser, word)) {
    return false;
  }
  take(parser);
  return true;
}

static _Noreturn void unexpected(Parser *parser, const char *wanted) {
  for (size_t i = 0; i < sizeof unsupported / sizeof *unsupported; i++) {
    if (is_next(parser, unsupported[i].word)) {
      refuse(parser->pool, "a rule cannot use '%s' here; %s", unsupported[i].word,
             unsupported[i].advice);
    }
  }
  static const char *const descriptions[TOKEN_STRING + 1] = {
      [TOKEN_END] = "the end of the text",
      [TOKEN_NEWLINE] = "the end of the line",
      [TOKEN_INDENT] = "an indented line",
      [TOKEN_DEDENT] = "the end of the block",
      [TOKEN_STRING] = "a string"};
  const char *found = descriptions[parser->token.kind];
  refuse(parser->pool, "expected %s, but found %s", wanted,
         found ? found : pool_print(parser->pool, "'%s'", parser->token.text));
}

static void expect(Parser *parser, const char *word) {
  if (!accept(parser, word)) {
    unexpected(parser, pool_print(parser->pool, "'%s'", word));
  }
}

static Token expect_kind(Parser *parser, TokenKind kind, const char *wanted) {
  if (parser->token.kind != kind) {
    unexpected(parser, wanted);
  }
  return take(parser);
}

// A long chain such as a + b + c makes a tall tree with no recursion here, so heights are checked.
static void measure(Parser *parser, Syntax *node) {
  const Syntax *lists[] = {node->a, node->b, node->c};
  for (size_t i = 0; i < 3; i++) {
    for (const Syntax *child = lists[i]; child; child = child->next) {
      node->height = child->height < node->height ? node->height : child->height + 1;
      node->size += child->size;
    }
  }
  if (node->height > RULE_NESTING_MAX) {
    parser->pool->place = node->place;
    refuse_past_limit(parser->pool, "this is nested more than %d deep; split it into shorter parts",
                      RULE_NESTING_MAX);
  }
}

static Syntax *make(Parser *parser, SyntaxKind kind, Token token, Syntax *a, Syntax *b, Syntax *c) {
  Syntax *node = NEW(parser->pool, Syntax);
  *node = (Syntax){kind, token.place, 1, 1, token.text, token.number, a, b, c};
  measure(parser, node);
  return node;
}

static Syntax *leaf(Parser *parser, SyntaxKind kind, Token token) {
  return make(parser, kind, token, NULL, NULL, NULL);
}

// Expressions

static Syntax *expression(Parser *parser);

static Syntax *starred(Parser *parser) {
  if (!is_next(parser, "*")) {
    return expression(parser);
  }
  Token star = take(parser);
  return make(parser, SYNTAX_STAR, star, expression(parser), NULL, NULL);
}

// Items up to a closing bracket, with commas between them and perhaps after the last.
static Syntax *items_until(Parser *parser, const char *closing, Syntax *(*item)(Parser *)) {
  Syntax *first = NULL;
  for (Syntax **last = &first; !accept(parser, closing); last = &(*last)->next) {
    *last = item(parser);
    if (!is_next(parser, closing) && !accept(parser, ",")) {
      unexpected(parser, pool_print(parser->pool, "',' or '%s'", closing));
    }
  }
  return first;
}

static bool ends_tuple(const Parser *parser) {
  return parser->token.kind == TOKEN_NEWLINE || is_next(parser, ")") || is_next(parser, "]") ||
         is_next(parser, "=") || is_next(parser, "in") || is_next(parser, ":");
}

// One item, or a tuple of them with no brackets of its own.
static Syntax *item_or_tuple(Parser *parser, Syntax *(*item)(Parser *), bool are_slices) {
  Token start = {.place = parser->token.place, .text = "("};
  Syntax *first = item(parser);
  if (!is_next(parser, ",")) {
    return first;
  }
  for (Syntax *last = first; accept(parser, ","); last = last->next) {
    if (are_slices ? is_next(parser, "]") : ends_tuple(parser)) {
      break;
    }
    last->next = item(parser);
  }
  return make(parser, SYNTAX_TUPLE, start, first, NULL, NULL);
}

static Syntax *expressions(Parser *parser) {
  return item_or_tuple(parser, starred, false);
}

static Syntax *slice_bound(Parser *parser) {
  bool is_absent = is_next(parser, ":") || is_next(parser, ",") || is_next(parser, "]");
  return is_absent ? NULL : expression(parser);
}

static Syntax *subscript(Parser *parser) {
  Token start = parser->token;
  Syntax *first = is_next(parser, ":") ? NULL : expression(parser);
  if (!accept(parser, ":")) {
    return first;
  }
  Syntax *stop = slice_bound(parser);
  Syntax *step = accept(parser, ":") ? slice_bound(parser) : NULL;
  return make(parser, SYNTAX_SLICE, start, first, stop, step);
}

static Syntax *argument(Parser *parser) {
  Token start = parser->token;
  Syntax *value = starred(parser);
  if (value->kind != SYNTAX_NAME || !accept(parser, "=")) {
    return value;
  }
  return make(parser, SYNTAX_ARGUMENT, start, expression(parser), NULL, NULL);
}

static Syntax *dict_entry(Parser *parser) {
  Token key = expect_kind(parser, TOKEN_STRING, "the name of a parameter, in quotes");
  expect(parser, ":");
  return make(parser, SYNTAX_ARGUMENT, key, expression(parser), NULL, NULL);
}

static Syntax *bracketed(Parser *parser) {
  Token token = parser->token;
  if (accept(parser, "[")) {
    return make(parser, SYNTAX_TUPLE, token, items_until(parser, "]", starred), NULL, NULL);
  }
  if (accept(parser, "{")) {
    return make(parser, SYNTAX_DICT, token, items_until(parser, "}", dict_entry), NULL, NULL);
  }
  if (!accept(parser, "(")) {
    unexpected(parser, "a value");
  }
  Syntax *inner = is_next(parser, ")") ? leaf(parser, SYNTAX_TUPLE, token) : expressions(parser);
  expect(parser, ")");
  return inner;
}

static Syntax *atom(Parser *parser) {
  Token token = parser->token;
  switch (token.kind) {
  case TOKEN_INTEGER:
    return leaf(parser, SYNTAX_INTEGER, take(parser));
  case TOKEN_REAL:
    return leaf(parser, SYNTAX_REAL, take(parser));
  case TOKEN_STRING:
    return leaf(parser, SYNTAX_STRING, take(parser));
  case TOKEN_NAME:
    return leaf(parser, SYNTAX_NAME, take(parser));
  default:
    break;
  }
  token.number = is_next(parser, "True");
  if (accept(parser, "True") || accept(parser, "False")) {
    return leaf(parser, SYNTAX_BOOLEAN, token);
  }
  if (accept(parser, "None")) {
    return leaf(parser, SYNTAX_NONE, token);
  }
  return accept(parser, "...") ? leaf(parser, SYNTAX_ELLIPSIS, token) : bracketed(parser);
}

static Syntax *primary(Parser *parser) {
  Syntax *node = atom(parser);
  for (;;) {
    Token token = parser->token;
    if (accept(parser, ".")) {
      node =
          make(parser, SYNTAX_MEMBER, expect_kind(parser, TOKEN_NAME, "a name"), node, NULL, NULL);
    } else if (accept(parser, "(")) {
      token.place = node->place;
      node = make(parser, SYNTAX_CALL, token, node, items_until(parser, ")", argument), NULL);
    } else if (accept(parser, "[")) {
      node = make(parser, SYNTAX_INDEX, token, node, item_or_tuple(parser, subscript, true), NULL);
      expect(parser, "]");
    } else {
      return node;
    }
  }
}

// How tightly each operator binds.
enum { OR = 1, AND, NOT, COMPARE, BIT_OR, BIT_XOR, BIT_AND, SHIFT, SUM, PRODUCT, SIGN, POWER };

static int binding_of(const Parser *parser, const char *suffix) {
  static const struct {
    const char *word;
    int binding;
  } operators[] = {{"or", OR},      {"and", AND},    {"<", COMPARE},  {"<=", COMPARE},
                   {">", COMPARE},  {">=", COMPARE}, {"==", COMPARE}, {"!=", COMPARE},
                   {"is", COMPARE}, {"|", BIT_OR},   {"^", BIT_XOR},  {"&", BIT_AND},
                   {"<<", SHIFT},   {">>", SHIFT},   {"+", SUM},      {"-", SUM},
                   {"*", PRODUCT},  {"/", PRODUCT},  {"//", PRODUCT}, {"%", PRODUCT},
                   {"@", PRODUCT},  {"**", POWER}};
  if (parser->token.kind != TOKEN_SYMBOL && parser->token.kind != TOKEN_KEYWORD) {
    return 0;
  }
  const char *text = parser->token.text;
  for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
    const char *word = operators[i].word;
    if (*word == *text && strncmp(text, word, strlen(word)) == 0 &&
        strcmp(text + strlen(word), suffix) == 0) {
      return operators[i].binding;
    }
  }
  return 0;
}

// An expression whose operators all bind more tightly than `floor`.
static Syntax *operation(Parser *parser, int floor) {
  nesting_enter(parser->pool);
  Token token = parser->token;
  Syntax *left = NULL;
  if (floor <= NOT && accept(parser, "not")) {
    left = make(parser, SYNTAX_UNARY, token, operation(parser, NOT), NULL, NULL);
  } else if (accept(parser, "-") || accept(parser, "+") || accept(parser, "~")) {
    left = make(parser, SYNTAX_UNARY, token, operation(parser, SIGN), NULL, NULL);
  } else {
    left = primary(parser);
  }
  for (int last = 0, binding; (binding = binding_of(parser, "")) > floor; last = binding) {
    token = take(parser);
    if (is_word(token.text, "is") && accept(parser, "not")) {
      token.text = "is not";
    }
    token.number = binding == COMPARE && last == COMPARE;
    SyntaxKind kind = binding == COMPARE ? SYNTAX_COMPARISON : SYNTAX_BINARY;
    Syntax *right = operation(parser, binding == POWER ? SIGN : binding);
    left = make(parser, binding <= AND ? SYNTAX_LOGICAL : kind, token, left, right, NULL);
  }
  nesting_leave(parser->pool);
  return left;
}

static Syntax *expression(Parser *parser) {
  Syntax *value = operation(parser, 0);
  Token token = parser->token;
  if (!accept(parser, "if")) {
    return value;
  }
  nesting_enter(parser->pool);
  Syntax *condition = operation(parser, 0);
  expect(parser, "else");
  Syntax *other = expression(parser);
  nesting_leave(parser->pool);
  return make(parser, SYNTAX_CONDITIONAL, token, condition, value, other);
}

// Statements. Each function returns a list, which may be empty.

static Syntax *statements(Parser *parser, TokenKind end);

static Token dotted_name(Parser *parser) {
  Token name = expect_kind(parser, TOKEN_NAME, "the name of a module");
  while (accept(parser, ".")) {
    const char *part = expect_kind(parser, TOKEN_NAME, "a name").text;
    name.text = pool_print(parser->pool, "%.100s.%s", name.text, part);
  }
  return name;
}

// `module` is NULL after a plain `import`.
static Syntax *import_list(Parser *parser, const char *module) {
  Syntax *first = NULL;
  Syntax **last = &first;
  do {
    Token path = dotted_name(parser);
    Token name = path;
    if (accept(parser, "as")) {
      name = expect_kind(parser, TOKEN_NAME, "a name");
    } else {
      name.text = pool_print(parser->pool, "%.*s", (int)strcspn(path.text, "."), path.text);
      path.text = name.text;
    }
    if (module) {
      path.text = pool_print(parser->pool, "%.100s.%.100s", module, path.text);
    }
    *last = make(parser, SYNTAX_IMPORT, name, leaf(parser, SYNTAX_NAME, path), NULL, NULL);
    last = &(*last)->next;
  } while (accept(parser, ",") && !is_next(parser, ")"));
  return first;
}

static Syntax *import_from(Parser *parser) {
  const char *module = dotted_name(parser).text;
  expect(parser, "import");
  if (is_next(parser, "*")) {
    refuse(parser->pool, "a rule cannot import *; name what it needs, or write import numpy as np");
  }
  bool has_brackets = accept(parser, "(");
  Syntax *names = import_list(parser, module);
  if (has_brackets) {
    expect(parser, ")");
  }
  return names;
}

// Type hints are read and dropped.
static bool skip_hint(Parser *parser, const char *mark) {
  if (!accept(parser, mark)) {
    return false;
  }
  expression(parser);
  return true;
}

static Syntax *assignment_or_expression(Parser *parser) {
  Token start = parser->token;
  Syntax *first = expressions(parser);
  if (skip_hint(parser, ":") && !is_next(parser, "=")) {
    return NULL;
  }
  if (binding_of(parser, "=") > COMPARE) {
    Token token = take(parser);
    token.text = pool_print(parser->pool, "%.*s", (int)strlen(token.text) - 1, token.text);
    return make(parser, SYNTAX_UPDATE, token, first, expressions(parser), NULL);
  }
  if (!accept(parser, "=")) {
    return make(parser, SYNTAX_EXPRESSION, start, first, NULL, NULL);
  }
  Syntax *value = expressions(parser);
  for (Syntax *target = first; accept(parser, "="); target = target->next) {
    target->next = value;
    value = expressions(parser);
  }
  return make(parser, SYNTAX_ASSIGN, start, first, value, NULL);
}

static Syntax *simple_statement(Parser *parser) {
  Token token = parser->token;
  if (accept(parser, "pass")) {
    return NULL;
  }
  if (accept(parser, "return")) {
    bool is_bare = parser->token.kind == TOKEN_NEWLINE || is_next(parser, ";");
    return make(parser, SYNTAX_RETURN, token, is_bare ? NULL : expressions(parser), NULL, NULL);
  }
  if (accept(parser, "assert")) {
    Syntax *condition = expression(parser);
    token.text = accept(parser, ",") ? expect_kind(parser, TOKEN_STRING, "a string").text : "";
    return make(parser, SYNTAX_ASSERT, token, condition, NULL, NULL);
  }
  if (accept(parser, "import")) {
    return import_list(parser, NULL);
  }
  return accept(parser, "from") ? import_from(parser) : assignment_or_expression(parser);
}

static Syntax **end_of(Syntax **list) {
  while (*list) {
    list = &(*list)->next;
  }
  return list;
}

static Syntax *simple_statements(Parser *parser) {
  Syntax *first = NULL;
  Syntax **last = &first;
  do {
    *last = simple_statement(parser);
    last = end_of(last);
  } while (accept(parser, ";") && parser->token.kind != TOKEN_NEWLINE);
  expect_kind(parser, TOKEN_NEWLINE, "the end of the line");
  return first;
}

static Syntax *block(Parser *parser) {
  expect(parser, ":");
  if (parser->token.kind != TOKEN_NEWLINE) {
    return simple_statements(parser);
  }
  take(parser);
  expect_kind(parser, TOKEN_INDENT, "an indented block");
  return statements(parser, TOKEN_DEDENT);
}

static bool is_test_for_main(const Syntax *node) {
  if (node->kind != SYNTAX_COMPARISON || !is_word(node->text, "==")) {
    return false;
  }
  return syntax_find(node->a, SYNTAX_NAME, "__name__") &&
         syntax_find(node->b, SYNTAX_STRING, "__main__");
}

// Passes over a block that never runs, and so may hold any Python.
static void skip_block(Parser *parser) {
  parser->lexer.is_skipping = true;
  expect(parser, ":");
  bool is_indented = parser->token.kind == TOKEN_NEWLINE;
  if (is_indented) {
    take(parser);
    expect_kind(parser, TOKEN_INDENT, "an indented block");
  }
  TokenKind last = is_indented ? TOKEN_DEDENT : TOKEN_NEWLINE;
  for (int depth = 0; parser->token.kind != TOKEN_END; take(parser)) {
    if (depth == 0 && parser->token.kind == last) {
      break;
    }
    depth += (parser->token.kind == TOKEN_INDENT) - (parser->token.kind == TOKEN_DEDENT);
  }
  parser->lexer.is_skipping = false;
  take(parser);
}

static Syntax *if_statement(Parser *parser) {
  nesting_enter(parser->pool);
  Token token = take(parser);
  Syntax *condition = expression(parser);
  Syntax *body = NULL;
  if (is_test_for_main(condition)) {
    skip_block(parser); // a rule is always imported
    condition = leaf(parser, SYNTAX_BOOLEAN, (Token){.place = token.place, .text = "False"});
  } else {
    body = block(parser);
  }
  Syntax *otherwise = NULL;
  if (is_next(parser, "elif")) {
    otherwise = if_statement(parser);
  } else if (accept(parser, "else")) {
    otherwise = block(parser);
  }
  nesting_leave(parser->pool);
  return make(parser, SYNTAX_IF, token, condition, body, otherwise);
}

static Syntax *for_statement(Parser *parser) {
  Token token = take(parser);
  Syntax *target = expressions(parser);
  expect(parser, "in");
  Syntax *sequence = expressions(parser);
  return make(parser, SYNTAX_FOR, token, target, sequence, block(parser));
}

static Syntax *parameter(Parser *parser) {
  Token name = expect_kind(parser, TOKEN_NAME, "the name of an argument");
  skip_hint(parser, ":");
  Syntax *default_value = accept(parser, "=") ? expression(parser) : NULL;
  return make(parser, SYNTAX_ARGUMENT, name, default_value, NULL, NULL);
}

static Syntax *function(Parser *parser) {
  Syntax *decorator = NULL;
  if (accept(parser, "@")) {
    decorator = leaf(parser, SYNTAX_NAME, expect_kind(parser, TOKEN_NAME, "a decorator"));
    if (!is_word(decorator->text, "staticmethod") && !is_word(decorator->text, "property")) {
      parser->pool->place = decorator->place;
      refuse(parser->pool, "the only decorators are @staticmethod and @property; remove this one");
    }
    expect_kind(parser, TOKEN_NEWLINE, "the end of the line");
  }
  expect(parser, "def");
  Token name = expect_kind(parser, TOKEN_NAME, "the function's name");
  expect(parser, "(");
  Syntax *parameters = items_until(parser, ")", parameter);
  skip_hint(parser, "->");
  return make(parser, SYNTAX_FUNCTION, name, parameters, block(parser), decorator);
}

static Syntax *statement(Parser *parser) {
  if (is_next(parser, "if")) {
    return if_statement(parser);
  }
  if (is_next(parser, "for")) {
    return for_statement(parser);
  }
  if (is_next(parser, "def") || is_next(parser, "@")) {
    return function(parser);
  }
  if (!accept(parser, "class")) {
    return simple_statements(parser);
  }
  Token name = expect_kind(parser, TOKEN_NAME, "the class's name");
  Syntax *bases = accept(parser, "(") ? items_until(parser, ")", expression) : NULL;
  return make(parser, SYNTAX_CLASS, name, bases, block(parser), NULL);
}

static Syntax *statements(Parser *parser, TokenKind end) {
  Syntax *first = NULL;
  for (Syntax **last = &first; parser->token.kind != end; last = end_of(last)) {
    *last = statement(parser);
  }
  take(parser);
  return first;
}

Syntax *parse(Pool *pool, const char *source) {
  Parser parser = {pool, lexer_start(pool, source)};
  take(&parser);
  return statements(&parser, TOKEN_END);
}

const Syntax *syntax_find(const Syntax *list, SyntaxKind kind, const char *text) {
  while (list && (list->kind != kind || !is_word(list->text, text))) {
    list = list->next;
  }
  return list;
}

bool syntax_mentions(const Syntax *list, SyntaxKind kind, const char *text) {
  for (; list; list = list->next) {
    if ((list->kind == kind && is_word(list->text, text)) || syntax_mentions(list->a, kind, text) ||
        syntax_mentions(list->b, kind, text) || syntax_mentions(list->c, kind, text)) {
      return true;
    }
  }
  return false;
}
