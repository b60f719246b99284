// One page of a list, newest first. Each of its sources adds no more than its own newest `wanted`
// ids below `below`, so a page costs the same however much else there is.
#pragma once

#include "api/request.h"

typedef struct {
  int64_t below;
  size_t wanted; // one more than is shown, to know whether there is a next page
  int64_t *ids;  // for the caller to free
  size_t count;
} Page;

// Reads the parameters "after" and "limit".
bool page_start(Page *page, const Request *request, size_t sources, Error *error);
// Off the loop: a source of what `owner`, or anyone if NOBODY, has shared with the caller.
bool page_add_shared(Page *page, const Request *request, ThingKind kind, int64_t owner,
                     Error *error);
// Puts the ids in order, each once, and returns how many are on the page.
size_t page_sort(Page *page);
void page_write_next(const Page *page, JsonWriter *result);
