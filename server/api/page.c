#include "api/page.h"

#include "codec/identifier.h"

bool page_start(Page *page, const Request *request, size_t sources, Error *error) {
  *page = (Page){.wanted = (size_t)param_integer(request, "limit", 100) + 1};
  if (!param_page_start(request, &page->below, error)) {
    return false;
  }
  page->ids = reallocarray(NULL, sources * page->wanted, sizeof *page->ids);
  return page->ids || FAIL_NO_MEMORY(error);
}

bool page_add_shared(Page *page, const Request *request, ThingKind kind, int64_t owner,
                     Error *error) {
  IdPage shared = {page->ids + page->count, page->wanted};
  SessionChoice choice = {page->below, owner, request->caller.user};
  bool listed = store_list_shared(request->api->sessions->disk.store, thing_words[kind], choice,
                                  &shared, error);
  page->count += shared.count;
  return listed;
}

static int newest_first(const void *a, const void *b) {
  int64_t first = *(const int64_t *)a;
  int64_t second = *(const int64_t *)b;
  return (first < second) - (first > second);
}

size_t page_sort(Page *page) {
  qsort(page->ids, page->count, sizeof *page->ids, newest_first);
  size_t kept = 0;
  for (size_t i = 0; i < page->count; i++) {
    if (kept == 0 || page->ids[i] != page->ids[kept - 1]) {
      page->ids[kept++] = page->ids[i];
    }
  }
  page->count = kept;
  return kept < page->wanted ? kept : page->wanted - 1;
}

void page_write_next(const Page *page, JsonWriter *result) {
  bool has_next = page->count >= page->wanted;
  json_string(json_at(result, "next"),
              has_next ? hex_of((uint64_t)page->ids[page->wanted - 2]).text : NULL);
}
