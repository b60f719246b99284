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

// These parts can be long in an honest request: a query, a proxy's Kerberos ticket, a list of tags.
// Only their beginnings are kept, which hold all that could mean something here.
static const size_t kept_lengths[HEAD_PART_COUNT] = {
    [HEAD_TARGET] = 512,        [HEAD_AUTHORIZATION] = 1100,  [HEAD_FORWARDED_HOST] = 300,
    [HEAD_IF_NONE_MATCH] = 256, [HEAD_ACCEPT_ENCODING] = 256,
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
  size_t length = head->starts[head->part] ? head->used - head->starts[head->part] : 0;
  size_t most = kept_lengths[head->part];
  if (most > 0 && length + size > most) {
    size = most - length;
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
