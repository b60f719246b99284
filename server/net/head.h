// The few parts of an HTTP request's head that matter here, gathered from the parser's pieces into
// a fixed space. Other headers, such as cookies, cost nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  HEAD_TARGET,
  HEAD_HOST,
  HEAD_ORIGIN,
  HEAD_AUTHORIZATION,
  HEAD_FORWARDED_HOST,
  HEAD_EXPECT,
  HEAD_UPGRADE,
  HEAD_WEBSOCKET_KEY,
  HEAD_WEBSOCKET_VERSION,
  HEAD_IF_NONE_MATCH,
  HEAD_ACCEPT_ENCODING,
  HEAD_PART_COUNT,
} HeadPart;

// Starts as zeros.
typedef struct {
  char name[32];
  size_t name_length;
  HeadPart part;     // the one being gathered; HEAD_PART_COUNT for a header of no interest
  bool is_ambiguous; // Host, Origin or Authorization came twice
  uint16_t starts[HEAD_PART_COUNT], used;
  char text[3500];
} Head;

void head_add_name(Head *head, const char *bytes, size_t size);
// Adds to the target, or to the header last named. False if there is no room.
bool head_add_value(Head *head, const char *bytes, size_t size);
// Drops the spaces that may trail a value.
void head_finish(Head *head);
// NULL if the request has none.
const char *head_get(const Head *head, HeadPart part);
