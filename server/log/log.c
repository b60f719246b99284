#include "log/log.h"

#include "json/writer.h"

#include <stdio.h>
#include <time.h>

LogLevel log_least_level;

void log_write(LogLevel level, const char *const *message_and_pairs) {
  if (level < log_least_level) {
    return;
  }
  static const char *const levels[] = {"info", "warning", "error"};
  char now[32];
  strftime(now, sizeof now, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));

  JsonWriter line = {0};
  json_open_object(&line);
  json_string(json_at(&line, "time"), now);
  json_string(json_at(&line, "level"), levels[level]);
  json_string(json_at(&line, "message"), message_and_pairs[0]);
  for (const char *const *pair = message_and_pairs + 1; pair[0]; pair += 2) {
    json_string(json_at(&line, pair[0]), pair[1]);
  }
  json_close_object(&line);
  if (!line.failed) {
    fprintf(stderr, "%.*s\n", (int)line.length, line.text);
  }
  json_writer_free(&line);
}
