// What the wire holds every client to. docs/transport.md says what happens at each limit.
#pragma once

#include "json/reader.h"
#include "json/writer.h"

#define RPC_LIMITS(X)                                                                              \
  X(RPC_MESSAGE_BYTES, "message_bytes", 32 << 20)                                                  \
  X(RPC_UNTRUSTED_MESSAGE_BYTES, "message_bytes_before_login", 4 << 10)                            \
  X(RPC_ALL_MESSAGES_BYTES, "all_messages_bytes", 256 << 20)                                       \
  X(RPC_DEPTH, "json_depth", JSON_DEPTH_MAX)                                                       \
  X(RPC_VALUES, "json_values", JSON_VALUES_MAX)                                                    \
  X(RPC_BATCH_CALLS, "batch_calls", 1000)                                                          \
  X(RPC_UNTRUSTED_BATCH_CALLS, "batch_calls_before_login", 16)                                     \
  X(RPC_BATCH_REPLY_BYTES, "batch_reply_bytes", 32 << 20)                                          \
  X(RPC_CALLS_IN_FLIGHT, "calls_in_flight", 256)                                                   \
  X(RPC_READ_AHEAD_BYTES, "read_ahead_bytes", 96 << 20)                                            \
  X(RPC_READ_AHEAD_MESSAGES, "read_ahead_messages", 10000)                                         \
  X(RPC_PAUSING_BACKLOG_BYTES, "pausing_backlog_bytes", 256 << 10)                                 \
  X(RPC_BACKLOG_BYTES, "backlog_bytes", 64 << 20)                                                  \
  X(RPC_ALL_BACKLOGS_BYTES, "all_backlogs_bytes", 256 << 20)                                       \
  X(RPC_CONNECTIONS, "connections", 16000)                                                         \
  X(RPC_LOGIN_SECONDS, "login_seconds", 30)                                                        \
  X(RPC_MESSAGE_SECONDS, "message_seconds", 300)                                                   \
  X(RPC_SILENCE_SECONDS, "silence_seconds", 60)                                                    \
  X(RPC_UNREAD_SECONDS, "unread_seconds", 6 * 3600)

#define RPC_LIMIT_ENUMERATOR(name, word, value) name = (value),
enum { RPC_LIMITS(RPC_LIMIT_ENUMERATOR) };
#undef RPC_LIMIT_ENUMERATOR

// Writes each limit as a member of the object that is open.
static inline void rpc_write_limits(JsonWriter *writer) {
#define RPC_LIMIT_MEMBER(name, word, value) json_integer(json_at(writer, word), name);
  RPC_LIMITS(RPC_LIMIT_MEMBER)
#undef RPC_LIMIT_MEMBER
}
