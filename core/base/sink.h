// Where a world writes what users see of it, without knowing whether that becomes JSON or CSV.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Sink Sink;

typedef enum { SINK_OPEN_OBJECT, SINK_CLOSE_OBJECT, SINK_OPEN_LIST, SINK_CLOSE_LIST } SinkBracket;

struct Sink {
  void (*bracket)(Sink *sink, SinkBracket bracket);
  void (*key)(Sink *sink, const char *key);
  void (*real)(Sink *sink, float value);
  void (*reals)(Sink *sink, const float *values, size_t count); // a whole list
  void (*integer)(Sink *sink, int64_t value);
  void (*boolean)(Sink *sink, bool value);
  void (*word)(Sink *sink, const char *word); // NULL says that there is no value yet
};

// Names the next value of an object: sink_real(sink_at(sink, "x"), x).
static inline Sink *sink_at(Sink *sink, const char *key) {
  sink->key(sink, key);
  return sink;
}

static inline void sink_open_object(Sink *sink) {
  sink->bracket(sink, SINK_OPEN_OBJECT);
}

static inline void sink_close_object(Sink *sink) {
  sink->bracket(sink, SINK_CLOSE_OBJECT);
}

static inline void sink_open_list(Sink *sink) {
  sink->bracket(sink, SINK_OPEN_LIST);
}

static inline void sink_close_list(Sink *sink) {
  sink->bracket(sink, SINK_CLOSE_LIST);
}

static inline void sink_real(Sink *sink, float value) {
  sink->real(sink, value);
}

static inline void sink_reals(Sink *sink, const float *values, size_t count) {
  sink->reals(sink, values, count);
}

static inline void sink_integer(Sink *sink, int64_t value) {
  sink->integer(sink, value);
}

static inline void sink_boolean(Sink *sink, bool value) {
  sink->boolean(sink, value);
}

static inline void sink_word(Sink *sink, const char *word) {
  sink->word(sink, word);
}
