// The log: one JSON object a line on standard error, so that users' text stays text in it.
#pragma once

#include <stddef.h>

typedef enum { LOG_INFO, LOG_WARNING, LOG_ERROR } LogLevel;

// Lesser lines are left out. Set it before any thread starts.
extern LogLevel log_least_level;

// After the message come pairs of strings, a key and its value. Safe on any thread.
#define LOG(level, ...) log_write(level, (const char *const[]){__VA_ARGS__, NULL})

void log_write(LogLevel level, const char *const *message_and_pairs);
