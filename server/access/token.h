// The owner's token: HEBBD_TOKEN if that is set, and otherwise the data folder's.
#pragma once

#include "base/error.h"

enum { TOKEN_MAX = 1024 };

typedef struct {
  char text[TOKEN_MAX + 1];
} Token;

// Makes the folder's token if it has none, readable by this user alone.
bool owner_token(const char *folder, Token *token, Error *error);
