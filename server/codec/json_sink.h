// A Sink that writes JSON.
#pragma once

#include "base/sink.h"
#include "json/writer.h"

typedef struct {
  Sink sink;
  JsonWriter *writer;
} JsonSink;

JsonSink json_sink(JsonWriter *writer);
