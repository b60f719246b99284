#include "access/token.h"
#include "cli/arguments.h"
#include "cli/data_folder.h"

#include <stdio.h>
#include <stdlib.h>

int command_token(const Invocation *invocation) {
  static char *data;
  static const struct poptOption options[] = {DATA_OPTION(&data), {0}};
  arguments_read(invocation, options, "[--data DIR]", 0, 0);

  DataFolder folder;
  Token token;
  Error error;
  if (!data_folder_find(&folder, data, &error) || !data_folder_make(&folder, &error) ||
      !owner_token(folder.path, &token, &error)) {
    return report_failure(&error);
  }
  puts(token.text);
  return EXIT_SUCCESS;
}
