#include "codec/json_sink.h"

static JsonWriter *writer_of(Sink *sink) {
  return ((JsonSink *)sink)->writer;
}

static void write_bracket(Sink *sink, SinkBracket bracket) {
  static void (*const writers[])(JsonWriter *) = {
      [SINK_OPEN_OBJECT] = json_open_object,
      [SINK_CLOSE_OBJECT] = json_close_object,
      [SINK_OPEN_LIST] = json_open_list,
      [SINK_CLOSE_LIST] = json_close_list,
  };
  writers[bracket](writer_of(sink));
}

static void write_key(Sink *sink, const char *key) {
  json_at(writer_of(sink), key);
}

static void write_real(Sink *sink, float value) {
  json_float(writer_of(sink), value);
}

static void write_reals(Sink *sink, const float *values, size_t count) {
  json_floats(writer_of(sink), values, count);
}

static void write_integer(Sink *sink, int64_t value) {
  json_integer(writer_of(sink), value);
}

static void write_boolean(Sink *sink, bool value) {
  json_boolean(writer_of(sink), value);
}

static void write_word(Sink *sink, const char *word) {
  json_string(writer_of(sink), word);
}

JsonSink json_sink(JsonWriter *writer) {
  return (JsonSink){
      {write_bracket, write_key, write_real, write_reals, write_integer, write_boolean, write_word},
      writer,
  };
}
