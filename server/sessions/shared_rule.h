// A user's rule, with the text that it came from. It is constant and counted, so any number of
// models and threads may share one. Every function is safe on any thread.
#pragma once

#include "base/controller.h"
#include "codec/identifier.h"
#include "json/reader.h"

#include <stdatomic.h>

typedef struct SharedRule {
  struct Rule *parsed;
  const Controller *controller;
  // The object {"source": TEXT, "original": TEXT}, as it is stored and recorded. "original" is
  // optional: it is the Python that "source" was lowered from, which is shown and never run.
  char *json;
  char digest[DIGEST_TEXT_SIZE]; // of `json`, in hex
  size_t bytes;                  // the memory that it holds, roughly
  atomic_size_t holders;
} SharedRule;

// Each returns a rule that the caller holds. `original` may be NULL.
SharedRule *shared_rule_parse(const char *source, const char *original, Error *error);
SharedRule *shared_rule_read(const cJSON *object, Error *error);
SharedRule *shared_rule_read_text(const char *json, Error *error);

// The source of the library's rule of that name, or NULL.
const char *library_rule_source(const char *name);
// NULL past the last.
const char *library_rule_name(size_t index);

// NULL is fine for both.
SharedRule *shared_rule_hold(SharedRule *rule);
void shared_rule_release(SharedRule *rule);
