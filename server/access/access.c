#include "access/access.h"

#include <string.h>

// Digests are compared, so that the time taken tells nothing of a token, not even its length.
static void digest_token(const char *token, unsigned char digest[crypto_generichash_BYTES]) {
  crypto_generichash(digest, crypto_generichash_BYTES, (const unsigned char *)token, strlen(token),
                     NULL, 0);
}

void access_start(Access *access, const Token *owner) {
  digest_token(owner->text, access->owner_digest);
}

int64_t access_identify(const Access *access, const char *token) {
  unsigned char digest[crypto_generichash_BYTES];
  digest_token(token, digest);
  return sodium_memcmp(digest, access->owner_digest, sizeof digest) == 0 ? OWNER : NOBODY;
}
