#include "rule/definition.h"

#include <stdlib.h>

typedef struct {
  Rule *rule;
  const char *source;
  size_t length;
} Reading;

// A docstring's first paragraph, on one line.
static const char *summary_of(Pool *pool, const Syntax *body) {
  if (!body || body->kind != SYNTAX_EXPRESSION || body->a->kind != SYNTAX_STRING) {
    return "A rule with no docstring.";
  }
  static const char blanks[] = " \t\r\n";
  const char *at = body->a->text + strspn(body->a->text, blanks);
  char *summary = pool_take(pool, strlen(at) + 1);
  for (char *end = summary; *at;) {
    size_t word = strcspn(at, blanks);
    size_t gap = strspn(at + word, blanks);
    end = (char *)memcpy(end, at, word) + word;
    const char *line_end = memchr(at + word, '\n', gap);
    at += word + gap;
    if (!*at || (line_end && memchr(line_end + 1, '\n', (size_t)(at - line_end - 1)))) {
      break;
    }
    *end++ = ' ';
  }
  return summary;
}

static const Syntax *find_class(Pool *pool, const Syntax *file) {
  const Syntax *found = NULL;
  for (const Syntax *node = file; node; node = node->next) {
    if (node->kind == SYNTAX_CLASS && (!found || node->a)) {
      found = found && found->a ? found : node; // a helper class has no base, and is refused later
    }
  }
  if (!found) {
    pool->place = (Place){1, 1};
    refuse(pool, "there is no rule here; write a class that begins: class Mine(hebbd.Rule)");
  }
  return found;
}

static void read_rule(void *context) {
  const Reading *reading = context;
  Rule *rule = reading->rule;
  Pool *pool = &rule->pool;
  pool->place = (Place){1, 1};
  if (reading->length > RULE_SOURCE_MAX) {
    refuse_past_limit(pool, "a rule's text can be %d KB at most; give large arrays as its network",
                      RULE_SOURCE_MAX >> 10);
  }
  if (memchr(reading->source, '\0', reading->length)) {
    refuse(pool, "this is not plain text, since it has a zero byte; save the file as UTF-8");
  }
  rule->source = memcpy(pool_take(pool, reading->length + 1), reading->source, reading->length);
  rule->file = parse(pool, rule->source);
  rule->definition = find_class(pool, rule->file);
  rule->usages = find_usages(pool, rule->file);
  read_parameters(rule);

  const Syntax *body = rule->definition->b;
  pool->place = rule->definition->place;
  if (!syntax_find(body, SYNTAX_FUNCTION, "act")) {
    refuse(pool, "%s needs a method that chooses the action: def act(self, observation)",
           rule->definition->text);
  }
  rule->param_tables[0] = rule->params;
  rule->controller.name = rule->definition->text;
  rule->controller.summary = summary_of(pool, body);
  rule->controller.params = rule->param_tables;
  rule_fill_controller(&rule->controller, syntax_find(body, SYNTAX_FUNCTION, "learn"));
}

Rule *rule_parse(const char *source, size_t length, Error *error) {
  Rule *rule = calloc(1, sizeof *rule);
  if (!rule) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  if (!pool_try(&rule->pool, read_rule, &(Reading){rule, source, length}, error)) {
    rule_free(rule);
    return NULL;
  }
  return rule;
}

void rule_free(Rule *rule) {
  if (rule) {
    pool_clear(&rule->pool);
    free(rule);
  }
}

const Controller *rule_controller(const Rule *rule) {
  return &rule->controller;
}

size_t rule_bytes(const Rule *rule) {
  return sizeof *rule + rule->pool.bytes;
}
