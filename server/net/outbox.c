#include "net/outbox.h"

#include <stdlib.h>

enum { SPARE_BYTES = 256 };

static char *block_of(const Outbox *outbox) {
  return outbox->bytes ? outbox->bytes - OUTBOX_HEADROOM : NULL;
}

char *outbox_extend(Outbox *outbox, size_t length) {
  if (!outbox->bytes || length > outbox->capacity - outbox->length) {
    size_t capacity = 2 * outbox->length + length + SPARE_BYTES;
    char *block = realloc(block_of(outbox), OUTBOX_HEADROOM + capacity);
    if (!block) {
      return NULL;
    }
    outbox->bytes = block + OUTBOX_HEADROOM;
    outbox->capacity = capacity;
  }
  outbox->length += length;
  return outbox->bytes + outbox->length - length;
}

void outbox_clear(Outbox *outbox) {
  free(block_of(outbox));
  *outbox = (Outbox){0};
}
