// What each user is held to.
#pragma once

#include <stdint.h>

// The name, its word in the protocol, its setting, a member's default, and what it counts. Settings
// and defaults of bytes are in MiB.
#define QUOTAS(X)                                                                                  \
  X(QUOTA_SESSIONS, "sessions", "quota-sessions", 20000, "sessions")                               \
  X(QUOTA_RUNNING, "running", "quota-running", 2000, "sessions running")                           \
  X(QUOTA_GROUPS, "groups", "quota-groups", 500, "groups")                                         \
  X(QUOTA_EXPERIMENTS, "experiments", "quota-experiments", 500, "experiments")                     \
  X(QUOTA_CALLS, "calls", "quota-calls", 2048, "calls under way")                                  \
  X(QUOTA_CONNECTIONS, "connections", "quota-connections", 1024, "connections")                    \
  X(QUOTA_MEMORY, "memory_bytes", "quota-memory", 1024, "MiB of memory")                           \
  X(QUOTA_DISK, "disk_bytes", "quota-disk", 10240, "MiB on disk")

#define QUOTA_ENUMERATOR(name, ...) name,
typedef enum { QUOTAS(QUOTA_ENUMERATOR) QUOTA_COUNT } Quota;
#undef QUOTA_ENUMERATOR

#define QUOTA_NONE INT64_MAX
// From the unit of a quota's setting to its own.
#define QUOTA_SHIFT(quota) ((quota) >= QUOTA_MEMORY ? 20 : 0)

typedef struct {
  int64_t of[QUOTA_COUNT];
} Amounts;

extern const char *const quota_words[QUOTA_COUNT];
