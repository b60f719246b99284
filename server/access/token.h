// Tokens are random, and but for the owner's are kept only as their digests.
#pragma once

#include "store/user_rows.h"

enum { TOKEN_MAX = 1024, TOKEN_RANDOM_BYTES = 24 };

typedef struct {
  char text[TOKEN_MAX + 1];
} Token;

#define LINK_PREFIX "link"

// A token of our own making.
typedef struct {
  char text[sizeof LINK_PREFIX + 2 * (size_t)TOKEN_RANDOM_BYTES];
} Secret;

Secret secret_make(void);
Secret link_secret_make(void);
// By its form alone, so that it can still be told once the link has been revoked.
bool token_is_of_link(const char *token);
Digest token_digest(const char *token);

// HEBBD_TOKEN if that is set. Otherwise the folder's, which is made if there is none, readable by
// the folder's owner alone.
bool owner_token(const char *folder, Token *token, Error *error);
