#include "experiments/spec.h"
#include "cli/arguments.h"
#include "json/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int list_specs(void) {
  const char *name = NULL;
  for (size_t i = 0; (name = spec_builtin_name(i)); i++) {
    Error error;
    cJSON *spec = spec_builtin(name, &error);
    if (!spec) {
      return report_failure(&error);
    }
    const char *description = json_text(spec, "description");
    printf("%-20s%.*s\n", name, (int)strcspn(description, ".:"), description);
    cJSON_Delete(spec);
  }
  return EXIT_SUCCESS;
}

int command_spec(const Invocation *invocation) {
  static const struct poptOption options[] = {{0}};
  Operands operands = arguments_read(invocation, options, "[NAME]", 0, 1);
  if (operands.count == 0) {
    return list_specs();
  }
  Error error;
  const char *text = spec_builtin_text(operands.words[0], &error);
  if (!text) {
    return report_failure(&error);
  }
  fputs(text, stdout);
  return EXIT_SUCCESS;
}
