// What went wrong, in words for the user. A function that can fail takes an Error last, and returns
// false or NULL having changed nothing.
#pragma once

#include <stdbool.h>

// The OpenRPC document gives each word its code and meaning.
#define ERROR_KINDS(X)                                                                             \
  X(ERROR_INVALID, "invalid_params")                                                               \
  X(ERROR_NOT_FOUND, "not_found")                                                                  \
  X(ERROR_LIMIT, "limit")                                                                          \
  X(ERROR_UNAUTHORIZED, "unauthorized")                                                            \
  X(ERROR_FORBIDDEN, "forbidden")                                                                  \
  X(ERROR_CONFLICT, "conflict")                                                                    \
  X(ERROR_EPISODE_ENDED, "episode_ended")                                                          \
  X(ERROR_TICK_MISMATCH, "tick_mismatch")                                                          \
  X(ERROR_VERSION_MISMATCH, "version_mismatch")                                                    \
  X(ERROR_STORAGE, "storage")                                                                      \
  X(ERROR_UNAVAILABLE, "unavailable")

#define ERROR_ENUMERATOR(name, word) name,
typedef enum { ERROR_KINDS(ERROR_ENUMERATOR) ERROR_KIND_COUNT } ErrorKind;
#undef ERROR_ENUMERATOR

typedef struct {
  ErrorKind kind;
  char field[96]; // such as "params.ray_count"; empty when no one field is at fault
  char message[400];
  int line, column; // in a rule's text, from 1; 0 for any other error
} Error;

// `field` may be NULL.
__attribute__((format(printf, 4, 5))) void error_set(Error *error, ErrorKind kind,
                                                     const char *field, const char *format, ...);

// error_set as an expression that is false, for `return FAIL(error, ...)`.
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_NO_MEMORY(error) FAIL(error, ERROR_LIMIT, "", "out of memory")

const char *error_kind_word(ErrorKind kind);
