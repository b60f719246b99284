#include "sessions/column_names.h"

#include <string.h>

bool is_fixed_column(const char *name) {
  static const char *const names[] = {"variant", "controller", "condition", "episodes",
                                      "trial",   "seed",       "outcome",   "hash"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (strcmp(name, names[i]) == 0) {
      return true;
    }
  }
  return false;
}

bool refuse_column_name(const char *name, Error *error) {
  return FAIL(error, ERROR_INVALID, "controller",
              "the results have a column %s already; give the rule's parameter another name", name);
}

bool check_column_names(const Spec *spec, Error *error) {
  for (ParamTables table = spec->controller->params; spec->rule && table && *table; table++) {
    for (const Param *param = *table; param->name; param++) {
      const Readout *readout = readout_find(spec, param->name);
      if (is_fixed_column(param->name) || (readout && (readout->flags & READOUT_MEASURE))) {
        return refuse_column_name(param->name, error);
      }
    }
  }
  return true;
}
