// Compiles a rule for a world without running it, and says what it is made of.
#pragma once

#include "sessions/recipe.h"

// {"source": TEXT, "original": TEXT}, for the caller to delete; NULL with no memory. `original` may
// be NULL.
cJSON *rule_json(const char *source, const char *original);

// It starts as zeros.
typedef struct {
  Recipe recipe;
  Model *model;
} RuleCheck;

// `rule` is as recipe_start_json takes it, and `params` may be NULL. With no `map`, it tries each
// world's default map, and passes if the rule compiles for any.
bool rule_check(RuleCheck *check, const cJSON *rule, Map *map, const cJSON *params, Simd simd,
                Error *error);
void rule_check_clear(RuleCheck *check);

// Whether the rule's text is at fault, and not the parameters or the map that it was given.
bool is_fault_of_rule(const Error *error);
// The result of rule.check: of a check that passed, or of one that failed with `error`.
void rule_check_write(JsonWriter *writer, const RuleCheck *check);
void rule_check_write_fault(JsonWriter *writer, const Error *error);
