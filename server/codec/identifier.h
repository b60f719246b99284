// Ids and hashes travel as 16 hex digits, since JSON numbers lose 64-bit integers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  char text[17];
} Hex;

Hex hex_of(uint64_t value);
bool hex_read(const char *text, uint64_t *value);

// A positive id greater than `*last`, which it replaces. Ids begin with the time, so they sort by
// age, and one that was never stored is not given out again after a restart.
int64_t identifier_next(int64_t *last);

// A seed that nobody chose.
uint64_t seed_draw(void);

enum { DIGEST_TEXT_SIZE = 33 };

// Names a text by its contents, in hex. No two texts that anyone can find have the same.
void digest_text(const char *text, size_t length, char digest[DIGEST_TEXT_SIZE]);
