// Two things must be known before any method is translated: which parameters must be whole numbers,
// and which attributes change after __init__. Both are found from names alone, and a doubtful case
// counts as yes.
//
// Each name is a vertex, with an edge to every name that its value is computed from. A shape, an
// index or a range marks the names in it, and the marks spread along the edges.
#include "rule/definition.h"

typedef struct Source {
  Usage *usage;
  bool stays_whole; // false if it passes through something like int(), which takes any number
  struct Source *next;
} Source;

typedef struct {
  const Syntax *syntax;
  Names *locals;
  Usage result;
  bool runs_in_ticks;
} Function;

typedef struct {
  Pool *pool;
  Names *attributes, *functions;
  Function *function; // that is being read
  Usage shapes, indices, conditions;
} Analysis;

static Usage *usage_in(Analysis *analysis, Names **names, const char *name) {
  void **slot = names_slot(analysis->pool, names, name);
  *slot = *slot ? *slot : NEW(analysis->pool, Usage);
  return *slot;
}

static void add_source(Analysis *analysis, Usage *usage, Usage *from, bool stays_whole) {
  if (usage) {
    Source *source = NEW(analysis->pool, Source);
    *source = (Source){from, stays_whole, usage->sources};
    usage->sources = source;
  }
}

static bool is_among(const char *text, const char *words) {
  size_t length = strlen(text);
  for (const char *at = words + 1; *at && (at = strstr(at, text)); at++) {
    if (at[-1] == ' ' && at[length] == ' ') {
      return true;
    }
  }
  return false;
}

// The name of what a call calls, without its module or object.
static const char *callee_of(const Syntax *call) {
  return call->a->kind == SYNTAX_NAME || call->a->kind == SYNTAX_MEMBER ? call->a->text : "?";
}

// The place of a function's first argument that is a shape, or -1.
static int first_shape_argument(const Syntax *call) {
  const char *name = callee_of(call);
  if (is_among(name, " zeros ones full eye random standard_normal ")) {
    return 0;
  }
  if (is_among(name, " reshape broadcast_to ")) {
    return call->a->kind == SYNTAX_NAME || is_among(call->a->a->text, " np numpy ");
  }
  return is_among(name, " uniform normal integers linspace ") ? 2 : -1;
}

static void read_expression(Analysis *analysis, const Syntax *node, Usage *into, bool whole);

static void read_own_call(Analysis *analysis, const Syntax *call, Function *callee) {
  const Syntax *parameter = callee->syntax->a;
  if (parameter && is_word(parameter->text, "self") && call->a->kind == SYNTAX_MEMBER) {
    parameter = parameter->next;
  }
  for (const Syntax *argument = call->b; argument; argument = argument->next) {
    const Syntax *named = argument->kind == SYNTAX_ARGUMENT ? argument : parameter;
    read_expression(analysis, argument,
                    named ? usage_in(analysis, &callee->locals, named->text) : NULL, true);
    parameter = parameter ? parameter->next : NULL;
  }
}

static void read_call(Analysis *analysis, const Syntax *call, Usage *into, bool whole) {
  const char *name = callee_of(call);
  Function *callee = names_find(analysis->functions, name);
  read_expression(analysis, call->a, into, whole);
  if (callee) {
    add_source(analysis, into, &callee->result, whole);
    read_own_call(analysis, call, callee);
    return;
  }
  int shape = first_shape_argument(call);
  int place = 0;
  for (const Syntax *argument = call->b; argument; argument = argument->next, place++) {
    bool is_named = argument->kind == SYNTAX_ARGUMENT;
    bool is_placed = place == shape || (shape >= 0 && place > shape && is_word(name, "reshape"));
    if (is_named ? is_among(argument->text, " shape size num axis ") : is_placed) {
      read_expression(analysis, argument, &analysis->shapes, true);
    } else if (is_word(name, "arange")) {
      read_expression(analysis, argument, &analysis->shapes, place == 0 && !argument->next);
    } else if (is_among(name, " range integers ")) {
      read_expression(analysis, argument, &analysis->indices, true);
    } else {
      bool keeps_whole = is_among(name, " min max abs minimum maximum clip where ");
      read_expression(analysis, argument, is_word(name, "len") ? NULL : into, whole && keeps_whole);
    }
  }
}

static void read_expression(Analysis *analysis, const Syntax *node, Usage *into, bool whole) {
  switch (node->kind) {
  case SYNTAX_NAME:
    add_source(analysis, into, usage_in(analysis, &analysis->function->locals, node->text), whole);
    return;
  case SYNTAX_MEMBER:
    if (node->a->kind == SYNTAX_NAME && is_word(node->a->text, "self")) {
      add_source(analysis, into, usage_in(analysis, &analysis->attributes, node->text), whole);
      return;
    }
    into = is_among(node->text, " shape size ndim ") ? NULL : into;
    break;
  case SYNTAX_CALL:
    read_call(analysis, node, into, whole);
    return;
  case SYNTAX_INDEX:
    read_expression(analysis, node->a, into, whole);
    read_expression(analysis, node->b, &analysis->indices, true);
    return;
  case SYNTAX_SLICE:
    into = &analysis->shapes;
    break;
  case SYNTAX_CONDITIONAL:
    read_expression(analysis, node->a, into, false);
    read_expression(analysis, node->b, into, whole);
    read_expression(analysis, node->c, into, whole);
    return;
  default:
    whole = whole && node->kind != SYNTAX_COMPARISON &&
            !(node->kind == SYNTAX_BINARY && is_word(node->text, "/"));
  }
  const Syntax *lists[] = {node->a, node->b, node->c};
  for (size_t i = 0; i < 3; i++) {
    for (const Syntax *child = lists[i]; child; child = child->next) {
      read_expression(analysis, child, into, whole);
    }
  }
}

static void read_target(Analysis *analysis, const Syntax *target, Usage *value) {
  if (target->kind == SYNTAX_TUPLE) {
    for (const Syntax *item = target->a; item; item = item->next) {
      read_target(analysis, item, value);
    }
  } else if (target->kind == SYNTAX_INDEX) {
    read_expression(analysis, target->b, &analysis->indices, true);
    read_target(analysis, target->a, value);
  } else if (target->kind == SYNTAX_NAME) {
    add_source(analysis, usage_in(analysis, &analysis->function->locals, target->text), value,
               true);
  } else if (target->kind == SYNTAX_MEMBER) {
    Usage *attribute = usage_in(analysis, &analysis->attributes, target->text);
    attribute->is_changed |= analysis->function->runs_in_ticks;
    add_source(analysis, attribute, value, true);
  }
}

static void read_assignment(Analysis *analysis, const Syntax *targets, const Syntax *source) {
  if (targets->kind == SYNTAX_TUPLE && !targets->next && source->kind == SYNTAX_TUPLE) {
    const Syntax *item = source->a;
    for (const Syntax *target = targets->a; target; target = target->next) {
      Usage *value = NEW(analysis->pool, Usage);
      if (item) {
        read_expression(analysis, item, value, true);
        item = item->next;
      }
      read_target(analysis, target, value);
    }
    return;
  }
  Usage *value = NEW(analysis->pool, Usage);
  read_expression(analysis, source, value, true);
  for (const Syntax *target = targets; target; target = target->next) {
    read_target(analysis, target, value);
  }
}

static void read_statements(Analysis *analysis, const Syntax *list) {
  for (const Syntax *node = list; node; node = node->next) {
    if (node->kind == SYNTAX_ASSIGN || node->kind == SYNTAX_UPDATE || node->kind == SYNTAX_FOR) {
      read_assignment(analysis, node->a, node->b);
    } else if (node->kind == SYNTAX_ASSERT && node->a->kind == SYNTAX_COMPARISON &&
               is_word(node->a->text, "==")) {
      read_expression(analysis, node->a->a, &analysis->shapes, true); // this is how a size is fixed
    } else if (node->kind == SYNTAX_IF) {
      read_expression(analysis, node->a,
                      analysis->function->runs_in_ticks ? NULL : &analysis->conditions, false);
      read_statements(analysis, node->b);
    } else if (node->kind != SYNTAX_FUNCTION && node->kind != SYNTAX_CLASS && node->a) {
      Usage *into = node->kind == SYNTAX_RETURN ? &analysis->function->result : NULL;
      read_expression(analysis, node->a, into, true);
    }
    if (node->kind == SYNTAX_IF || node->kind == SYNTAX_FOR) {
      read_statements(analysis, node->c);
    }
  }
}

static void mark_callees(Analysis *analysis, const Syntax *list, Function **queue, size_t *count) {
  for (const Syntax *node = list; node; node = node->next) {
    bool is_name = node->kind == SYNTAX_NAME || node->kind == SYNTAX_MEMBER;
    Function *callee = is_name ? names_find(analysis->functions, node->text) : NULL;
    if (callee && !callee->runs_in_ticks) {
      callee->runs_in_ticks = true;
      queue[(*count)++] = callee;
    }
    mark_callees(analysis, node->a, queue, count);
    mark_callees(analysis, node->b, queue, count);
    mark_callees(analysis, node->c, queue, count);
  }
}

static void find_functions_of_ticks(Analysis *analysis) {
  Function *queue[RULE_FUNCTIONS_MAX];
  size_t count = 0;
  Syntax learn = {SYNTAX_NAME, .text = "learn"};
  Syntax act = {SYNTAX_NAME, .text = "act", .next = &learn};
  mark_callees(analysis, &act, queue, &count);
  for (size_t i = 0; i < count; i++) {
    mark_callees(analysis, queue[i]->syntax->b, queue, &count);
  }
}

static void spread_marks(Analysis *analysis) {
  Usage **pending = NULL;
  size_t count = 0;
  APPEND(analysis->pool, pending, count, &analysis->shapes);
  APPEND(analysis->pool, pending, count, &analysis->indices);
  APPEND(analysis->pool, pending, count, &analysis->conditions);
  for (size_t i = 0; i < count; i++) {
    const Usage *usage = pending[i];
    for (const Source *source = usage->sources; source; source = source->next) {
      Usage *from = source->usage;
      bool is_whole = from->is_whole || (usage->is_whole && source->stays_whole);
      bool fixes_state = from->fixes_state || usage->fixes_state;
      if (is_whole != from->is_whole || fixes_state != from->fixes_state) {
        from->is_whole = is_whole;
        from->fixes_state = fixes_state;
        APPEND(analysis->pool, pending, count, from);
      }
    }
  }
}

static void list_functions(Analysis *analysis, const Syntax *list, Function *functions,
                           size_t *count) {
  for (const Syntax *node = list; node; node = node->next) {
    if (node->kind == SYNTAX_CLASS) {
      list_functions(analysis, node->b, functions, count);
    } else if (node->kind == SYNTAX_FUNCTION) {
      if (*count == RULE_FUNCTIONS_MAX) {
        analysis->pool->place = node->place;
        refuse_past_limit(analysis->pool, "a rule can have at most %d functions and methods",
                          RULE_FUNCTIONS_MAX);
      }
      functions[*count].syntax = node;
      *names_slot(analysis->pool, &analysis->functions, node->text) = &functions[(*count)++];
    }
  }
}

Names *find_usages(Pool *pool, const Syntax *file) {
  Analysis analysis = {pool, .shapes = {true, true}, .indices = {true},
                       .conditions = {false, true}};
  Function functions[RULE_FUNCTIONS_MAX] = {0};
  size_t count = 0;
  list_functions(&analysis, file, functions, &count);
  find_functions_of_ticks(&analysis);
  for (size_t i = 0; i < count; i++) {
    analysis.function = &functions[i];
    read_statements(&analysis, functions[i].syntax->b);
  }
  spread_marks(&analysis);
  return analysis.attributes;
}
