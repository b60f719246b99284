// Who a token belongs to.
#pragma once

#include "access/token.h"

#include <sodium.h>
#include <stdint.h>

enum { NOBODY = 0, OWNER = 1 };

typedef struct {
  unsigned char owner_digest[crypto_generichash_BYTES];
} Access;

void access_start(Access *access, const Token *owner);
// The user's id, or NOBODY.
int64_t access_identify(const Access *access, const char *token);
