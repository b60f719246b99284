#include "codec/identifier.h"

#include "base/random.h"

#include <sodium.h>
#include <string.h>
#include <time.h>

static const char digits[] = "0123456789abcdef";

Hex hex_of(uint64_t value) {
  Hex hex = {0};
  for (int i = 15; i >= 0; i--, value >>= 4) {
    hex.text[i] = digits[value & 15];
  }
  return hex;
}

bool hex_read(const char *text, uint64_t *value) {
  if (strspn(text, digits) != 16 || text[16] != '\0') {
    return false;
  }
  *value = 0;
  for (; *text; text++) {
    *value = *value << 4 | (uint64_t)(*text <= '9' ? *text - '0' : *text - 'a' + 10);
  }
  return true;
}

int64_t identifier_next(int64_t *last) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  int64_t nanoseconds = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
  *last = nanoseconds > *last ? nanoseconds : *last + 1;
  return *last;
}

uint64_t seed_draw(void) {
  uint64_t bits = 0;
  randombytes_buf(&bits, sizeof bits);
  return bits & SEED_MAX;
}

void digest_text(const char *text, size_t length, char digest[DIGEST_TEXT_SIZE]) {
  unsigned char hash[DIGEST_TEXT_SIZE / 2];
  (void)!sodium_init(); // picks the fastest code for this processor; without it, plain code runs
  crypto_generichash(hash, sizeof hash, (const unsigned char *)text, length, NULL, 0);
  sodium_bin2hex(digest, DIGEST_TEXT_SIZE, hash, sizeof hash);
}
