// What a Rule holds: all that its text says without a world.
#pragma once

#include "rule/names.h"
#include "rule/rule.h"
#include "rule/syntax.h"

// How the text uses a name, as far as reading it shows.
typedef struct Usage {
  bool is_whole;    // it must be an integer, as it can reach a shape, an index or a range
  bool fixes_state; // the attributes or their shapes can depend on it
  bool is_changed;  // of an attribute: `act` or `learn` can write to it
  struct Source *sources;
} Usage;

// Gives the Usage of each attribute of self.
Names *find_usages(Pool *pool, const Syntax *file);

struct Rule {
  Controller controller; // first, so that each converts to the other
  Pool pool;
  const char *source;
  const Syntax *file, *definition; // the class
  const Names *usages;
  Param params[RULE_PARAMS_MAX + 1];
  const Param *param_tables[2];
};

// Runs the statements outside the methods, and fills in the parameters and the world's defaults.
void read_parameters(Rule *rule);
// Gives a controller the functions that compile and run a rule.
void rule_fill_controller(Controller *controller, bool learns);
