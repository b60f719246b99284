// Finds a rule's parameters and its world_params in the body of its class.
#include "rule/translator.h"

#include <float.h>

enum { INTEGER_PARAM_MAX = 1000000000 };

bool is_world_params(const Syntax *statement) {
  return statement->kind == SYNTAX_ASSIGN && statement->a->kind == SYNTAX_NAME &&
         !statement->a->next && is_word(statement->a->text, "world_params");
}

static const ParamDefault *read_world_params(Translator *t, const Syntax *dict) {
  t->pool->place = dict->place;
  if (dict->kind != SYNTAX_DICT) {
    refuse(t->pool,
           "world_params must be a dict that is written in place, as in {\"train_ticks\": 30000}");
  }
  ParamDefault *defaults = NULL;
  size_t count = 0;
  for (const Syntax *entry = dict->a; entry; entry = entry->next) {
    if (count == SETTINGS_MAX) {
      refuse_past_limit(t->pool, "world_params can have at most %d entries", SETTINGS_MAX);
    }
    const Value *value = evaluate(t, entry->a);
    ParamDefault given = {entry->text, .word = value->kind == VALUE_STRING ? value->text : NULL};
    given.value = given.word ? 0 : as_fixed_number(t, value, "a world's parameter");
    APPEND(t->pool, defaults, count, given);
  }
  APPEND(t->pool, defaults, count, (ParamDefault){0});
  return defaults;
}

// The comment at the end of a line, or NULL.
static const char *comment_on(Translator *t, int line) {
  const char *at = t->rule->source;
  for (; line > 1 && *at; line--) {
    at += strcspn(at, "\r\n");
    at += at[0] == '\r' && at[1] == '\n' ? 2 : *at != '\0';
  }
  at += strcspn(at, "#\r\n");
  if (*at != '#') {
    return NULL;
  }
  at += strspn(at, "# ");
  return pool_print(t->pool, "%.*s", (int)strcspn(at, "\r\n"), at);
}

static void add_param(Translator *t, Rule *rule, const Syntax *name, size_t *count) {
  const Variable *member = names_find(t->now.class_body->variables, name->text);
  const Value *value = member ? member->value : NULL;
  if (*name->text == '_' || !value || !is_known(value) || rank_of(value) > 0 ||
      !(fabs(known_number(value)) <= (double)FLT_MAX)) {
    return;
  }
  for (size_t i = 0; i < *count; i++) {
    if (is_word(rule->params[i].name, name->text)) {
      return;
    }
  }
  t->pool->place = name->place;
  if (*count == RULE_PARAMS_MAX) {
    refuse_past_limit(t->pool,
                      "a rule can have at most %d parameters; begin the name of a constant with _",
                      RULE_PARAMS_MAX);
  }
  const Usage *found = names_find(rule->usages, name->text);
  Usage usage = found ? *found : (Usage){0};
  const char *comment = comment_on(t, name->place.line);
  Param param = {name->text,
                 PARAM_REAL,
                 .default_value = known_number(value),
                 .low = -(double)FLT_MAX,
                 .high = (double)FLT_MAX,
                 .live = !usage.fixes_state && !usage.is_changed,
                 .source = SOURCE_ASSUMED,
                 .meaning = comment ? comment : "A parameter of the rule."};
  if (value->type == TYPE_BOOL) {
    param.type = PARAM_BOOLEAN;
    param.low = 0;
    param.high = 1;
  } else if (value->type == TYPE_INT && usage.is_whole) {
    param.type = PARAM_INTEGER;
    param.high = fmax(INTEGER_PARAM_MAX, fabs(param.default_value));
    param.low = -param.high;
  }
  rule->params[(*count)++] = param;
}

static void add_params(Translator *t, Rule *rule, const Syntax *targets, size_t *count) {
  for (const Syntax *target = targets; target; target = target->next) {
    if (target->kind == SYNTAX_TUPLE) {
      add_params(t, rule, target->a, count);
    } else if (target->kind == SYNTAX_NAME) {
      add_param(t, rule, target, count);
    }
  }
}

void read_parameters(Rule *rule) {
  Translator translator = {&rule->pool, rule};
  Translator *t = &translator;
  run_file(t);
  size_t count = 0;
  for (const Syntax *node = rule->definition->b; node; node = node->next) {
    if (is_world_params(node)) {
      rule->controller.defaults = read_world_params(t, node->b);
    } else if (node->kind == SYNTAX_ASSIGN) {
      add_params(t, rule, node->a, &count);
    }
  }
}
