// Users' own learning rules: one Python class in the core subset (docs/rule-language.md), run as a
// controller. This is the only header that other layers include.
//
//   text --parser--> syntax --translate--> code --optimise--> code --assemble--> tape --> machine
//
// rule_parse takes the first step, which needs no world. The controller's `prepare` takes the rest,
// once the sizes and the settings are known.
#pragma once

#include "base/controller.h"

// A "step" is one simple operation on one number. Work is counted the same on every machine.
enum {
  RULE_SOURCE_MAX = 256 << 10,         // bytes of text
  RULE_NAME_MAX = 63,                  // bytes in a name
  RULE_NESTING_MAX = 200,              // expressions, blocks and calls inside one another
  RULE_PARAMS_MAX = 48,                // class attributes that are parameters
  RULE_ATTRIBUTES_MAX = 96,            // attributes of self
  RULE_FUNCTIONS_MAX = 200,            // functions and methods
  RULE_RANK_MAX = 4,                   // axes of an array
  RULE_ARRAY_MAX = 1 << 20,            // numbers in one array
  RULE_STATE_MAX = 1 << 20,            // numbers in all attributes
  RULE_SCRATCH_MAX = 16 << 20,         // bytes of intermediate results
  RULE_WORK_MAX = 200 * 1000 * 1000,   // steps in the worst tick, and in __init__
  RULE_COMPILE_STEPS_MAX = 500 * 1000, // expressions and statements translated, after unrolling
  RULE_COMPILE_MEMORY_MAX = 64 << 20,  // bytes
};

// Constant once parsed, so threads may share it. It must outlive every model made from it.
typedef struct Rule Rule;

// Reads the text and its parameters; the methods' bodies are checked by `prepare`. In both, an
// error has its `line` and `column` set, and its message begins with them.
Rule *rule_parse(const char *source, size_t length, Error *error);
// NULL is fine.
void rule_free(Rule *rule);

// Its name is the class's, and its summary the first paragraph of the docstring.
const Controller *rule_controller(const Rule *rule);
// The memory that the rule holds, roughly.
size_t rule_bytes(const Rule *rule);

// The steps in the worst tick, for an agent whose controller is a rule.
double rule_work(const Agent *agent);

// A function that a rule may call, for completion and for the manual.
typedef struct {
  const char *name;      // such as "np.clip", "len" or "random.normal"
  const char *arguments; // such as "a, a_min, a_max"; an optional one ends with "="
  const char *help;      // one sentence
} RuleFunction;

// NULL past the last.
const RuleFunction *rule_function_at(size_t index);

// The rules that come with hebbd, to run or to copy.
typedef struct {
  const char *name; // such as "library.bcm"
  const char *source;
} LibraryRule;

// NULL past the last.
const LibraryRule *rule_library_at(size_t index);
