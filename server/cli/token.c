#include "access/token.h"
#include "cli/config.h"

#include <stdio.h>
#include <stdlib.h>

int command_token(const Invocation *invocation) {
  const struct poptOption options[] = {config_options(FLAGS_OF_FOLDER), {0}};
  arguments_read(invocation, options, "[OPTION...]", 0, 0);
  const Config *config = config_read();
  const DataFolder *folder = &config->folder;
  Token token;
  Error error;
  // A folder that is named may be set up before its first start. Under sudo, the default is root's.
  if (!data_folder_check(folder, config->data != NULL, &error) ||
      !owner_token(folder->path, &token, &error)) {
    return report_failure(&error);
  }
  puts(token.text);
  return EXIT_SUCCESS;
}
