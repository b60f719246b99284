#include "net/head.h"

#include <string.h>

static const char *const names[HEAD_PART_COUNT] = {
    [HEAD_TARGET] = "",
    [HEAD_HOST] = "host",
    [HEAD_ORIGIN] = "origin",
    [HEAD_AUTHORIZATION] = "authorization",
    [HEAD_FORWARDED_HOST] = "x-forwarded-host",
    [HEAD_EXPECT] = "expect",
    [HEAD_UPGRADE] = "upgrade",
    [HEAD_WEBSOCKET_KEY] = "sec-websocket-key",
    [HEAD_WEBSOCKET_VERSION] = "sec-websocket-version",
    [HEAD_IF_NONE_MATCH] = "if-none-match",
    [HEAD_ACCEPT_ENCODING] = "accept-encoding",
};

void head_add_name(Head *head, const char *bytes, size_t size) {
  if (head->name_length + size <= sizeof head->name) {
    memcpy(head->name + head->name_length, bytes, size);
  }
  head->name_length += size;
}

static HeadPart named_part(Head *head) {
  HeadPart part = HEAD_HOST;
  while (part < HEAD_PART_COUNT && (strlen(names[part]) != head->name_length ||
                                    strncasecmp(names[part], head->name, head->name_length) != 0)) {
    part++;
  }
  if (part < HEAD_PART_COUNT && head->starts[part]) {
    head->is_ambiguous |= part <= HEAD_AUTHORIZATION;
    return HEAD_PART_COUNT;
  }
  return part;
}

bool head_add_value(Head *head, const char *bytes, size_t size) {
  if (head->name_length) {
    head->part = named_part(head);
    head->name_length = 0;
  }
  if (head->part == HEAD_PART_COUNT) {
    return true;
  }
  if (head->used + size + 2 > sizeof head->text) {
    return false;
  }
  if (!head->starts[head->part]) {
    head->starts[head->part] = ++head->used; // past the NUL that ends the part before
  }
  memcpy(head->text + head->used, bytes, size);
  head->used += (uint16_t)size;
  return true;
}

void head_finish(Head *head) {
  for (HeadPart part = 0; part < HEAD_PART_COUNT; part++) {
    char *start = head->text + head->starts[part];
    for (char *end = strchr(start, '\0'); end > start && (end[-1] == ' ' || end[-1] == '\t');) {
      *--end = '\0';
    }
  }
}

const char *head_get(const Head *head, HeadPart part) {
  return head->starts[part] ? head->text + head->starts[part] : NULL;
}
