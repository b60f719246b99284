// The structs that the files of this layer share. A peer queues messages. A message is read into
// calls, and is answered when the last of them ends.
//
//   arriving ---> UNREAD ---> READING ---> READ ---> calls under way ---> answered
//                    |                      ^
//                    +-- a small message ---+
//
// From its last byte until its last call starts, a message is in its peer's inbox.
#pragma once

#include "rpc/request.h"
#include "rpc/transport.h"

// A message longer than this is read, checked and freed on another thread.
enum { LARGE_MESSAGE_BYTES = 16 << 10 };

typedef struct Message Message;

struct RpcService {
  Catalog catalog;
  RpcHandlers handlers;
  JsonWriter envelope;
  RpcMemory memory;
};

struct RpcPeer {
  RpcService *service;
  const RpcTransport *transport;
  void *link; // NULL once closed
  void *data;
  Message *arriving;
  Message *inbox; // whole messages with calls yet to start
  size_t calls_in_flight;
  size_t holds; // the link's, and one for each message
  RpcPayer *payer;
  RpcHolding holdings[RPC_USE_COUNT];
  bool trusted, denied, hung_up;
  bool holds_large; // a large message is being read or answered, so the next must wait
  RpcEnding ending;
  char *reason;
};

struct RpcCall {
  Message *message;
  const cJSON *source;
  RpcRequest request;
  bool checked, failed;
  JsonWriter outcome; // the result, or the error object
};

struct Message {
  Message *prev, *next;
  RpcPeer *peer;
  enum { MESSAGE_UNREAD, MESSAGE_READING, MESSAGE_READ } stage;
  cJSON *root;
  RpcAttachment attachment; // the end of `text`
  bool is_trusted;          // as its peer was when it was read
  bool is_batch;
  bool is_past_quota; // so none of its calls runs
  RpcCall *calls, only_call;
  size_t count, started;
  size_t holds; // the inbox's, a reading thread's, and one for each call in flight
  size_t tree_bytes, reply_bytes;
  size_t length, capacity;
  char text[];
};

static inline bool message_is_large(const Message *message) {
  return message->length > LARGE_MESSAGE_BYTES;
}
