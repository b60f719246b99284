#include "access/token.h"
#include "cli/config.h"

#include <stdio.h>
#include <stdlib.h>

int command_token(const Invocation *invocation) {
  const struct poptOption options[] = {config_options(FLAGS_OF_FOLDER), {0}};
  arguments_read(invocation, options, "[OPTION...]", 0, 0);
  const DataFolder *folder = &config_read()->folder;
  Token token;
  Error error;
  if (!data_folder_make(folder, &error) || !owner_token(folder->path, &token, &error)) {
    return report_failure(&error);
  }
  puts(token.text);
  return EXIT_SUCCESS;
}
