// What the files of this layer share. A peer queues messages; a message is read into calls, and is
// answered when the last of them ends.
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
  size_t large_bytes; // of all the large messages that are held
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
  bool is_trusted; // as its peer was when it was read
  bool is_batch;
  RpcCall *calls, only_call;
  size_t count, started;
  size_t holds; // the inbox's, a reading thread's, and one for each call in flight
  size_t reply_bytes;
  size_t length, capacity;
  char text[];
};

static inline bool message_is_large(const Message *message) {
  return message->length > LARGE_MESSAGE_BYTES;
}

// Adds to the message that is arriving, which may move. False if there is no room for it.
bool message_append(RpcPeer *peer, const char *bytes, size_t size);
// Makes the calls, at once or by waking the peer later.
void message_read(Message *message);
void message_start_call(Message *message);
void message_release(Message *message);

// Sends the replies of a message whose calls have all ended.
void reply_send(const Message *message);

void peer_wake(RpcPeer *peer);
void peer_end(RpcPeer *peer, RpcEnding ending, const char *reason);
void peer_release(RpcPeer *peer);
