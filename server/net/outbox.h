// Bytes on their way to a socket. An outbox starts as zeros, and holds no memory while it is empty.
#pragma once

#include <stddef.h>

// Writable bytes before the first, which libwebsockets asks for.
enum { OUTBOX_HEADROOM = 16 };

typedef struct {
  char *bytes;
  size_t length, capacity;
} Outbox;

// Room for `length` more bytes, which count as written; NULL when out of memory.
char *outbox_extend(Outbox *outbox, size_t length);
void outbox_clear(Outbox *outbox);
