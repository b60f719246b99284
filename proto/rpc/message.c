#include "rpc/message.h"

#include "rpc/limits.h"
#include "rpc/peer.h"
#include "rpc/reply.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

// The tree of a message no longer than this is too small to be worth measuring.
enum { TINY_MESSAGE_BYTES = 512 };

// Even an empty message takes room, or a peer could queue any number of them.
static size_t bytes_counted(size_t capacity) {
  const size_t least = 2 * sizeof(Message);
  return capacity > least ? capacity : least;
}

// Room doubles as bytes really come, so announcing a large message costs nothing.
static bool grow_arriving(RpcPeer *peer, size_t size) {
  Message *old = peer->arriving;
  size_t capacity = 2 * (old ? old->length : 0) + size;
  capacity = capacity < RPC_MESSAGE_BYTES ? capacity : RPC_MESSAGE_BYTES;
  size_t more = bytes_counted(capacity) - (old ? bytes_counted(old->capacity) : 0);
  if (capacity > RPC_SMALL_BYTES && !peer_has_room(peer, RPC_FOR_MESSAGES, more)) {
    return false;
  }
  Message *message = realloc(old, sizeof *message + capacity);
  if (!message) {
    return false;
  }
  if (!peer->arriving) {
    *message = (Message){.peer = peer, .holds = 1};
    peer->holds++;
  }
  message->capacity = capacity;
  peer_charge(peer, RPC_FOR_MESSAGES, more);
  peer->arriving = message;
  return true;
}

bool message_append(RpcPeer *peer, const char *bytes, size_t size) {
  bool fits = peer->arriving && size <= peer->arriving->capacity - peer->arriving->length;
  if (!fits && !grow_arriving(peer, size)) {
    return false;
  }
  Message *message = peer->arriving;
  if (size) {
    memcpy(message->text + message->length, bytes, size);
  }
  message->length += size;
  return true;
}

static const Catalog *catalog_of(const Message *message) {
  return &message->peer->service->catalog;
}

static void check_call(RpcCall *call) {
  if (!call->checked) {
    call->request = rpc_request_check(catalog_of(call->message), call->source, &call->outcome);
    call->checked = true;
  }
}

// Gives the message one call, which has failed already.
static void refuse(Message *message, const char *kind, const char *why) {
  message->only_call.checked = true;
  catalog_write_error(catalog_of(message), &message->only_call.outcome, kind, "", why, NULL);
}

static void split_batch(Message *message) {
  size_t count = (size_t)cJSON_GetArraySize(message->root);
  RpcCall *calls = calloc(count, sizeof *calls);
  if (!calls) {
    refuse(message, "limit", "out of memory");
    return;
  }
  const cJSON *source = message->root->child;
  for (size_t i = 0; i < count; i++, source = source->next) {
    calls[i] = (RpcCall){.message = message, .source = source};
  }
  message->is_batch = true;
  message->calls = calls;
  message->count = count;
}

// Its nodes can take forty times the room of their text. Its strings take no more than that text.
static size_t bytes_of_nodes(const cJSON *value) {
  const size_t allocator_overhead = 16;
  size_t bytes = sizeof *value + allocator_overhead;
  for (const cJSON *child = value->child; child; child = child->next) {
    bytes += bytes_of_nodes(child);
  }
  return bytes;
}

// A NUL ends the JSON of a call that has the parameter "attached", and the rest is that call's
// attachment. In any other message a NUL is a syntax error.
static cJSON *parse_json(Message *message, JsonFault *fault) {
  const char *nul = memchr(message->text, '\0', message->length);
  if (nul) {
    size_t length = (size_t)(nul - message->text);
    cJSON *root = json_parse_syntax(message->text, length, fault);
    const cJSON *attached = json_member(json_member(root, "params"), "attached");
    if (attached && !cJSON_IsNull(attached)) {
      message->attachment = (RpcAttachment){nul + 1, message->length - length - 1};
      return root;
    }
    cJSON_Delete(root);
  }
  return json_parse_syntax(message->text, message->length, fault);
}

static void parse(Message *message) {
  JsonFault fault;
  cJSON *root = message->root = parse_json(message, &fault);
  message->only_call = (RpcCall){.message = message, .source = root};
  message->calls = &message->only_call;
  message->count = 1;
  if (root && message->length > TINY_MESSAGE_BYTES) {
    message->tree_bytes = bytes_of_nodes(root) + message->length - message->attachment.size;
  }
  bool is_batch = cJSON_IsArray(root);
  int most = message->is_trusted ? RPC_BATCH_CALLS : RPC_UNTRUSTED_BATCH_CALLS;
  if (!root) {
    refuse(message, fault.over_limit ? "limit" : "parse_error", fault.message);
  } else if (is_batch && !root->child) {
    refuse(message, "invalid_request", "a batch must hold at least one call");
  } else if (is_batch && cJSON_GetArraySize(root) > most) {
    snprintf(fault.message, sizeof fault.message, "a batch may hold at most %d calls%s", most,
             message->is_trusted ? "" : " before logging in");
    refuse(message, "limit", fault.message);
  } else if (!rpc_request_keep_long_ids(root, message->text, message->length)) {
    refuse(message, "limit", "out of memory");
  } else if (is_batch) {
    split_batch(message);
  }
}

// Runs `work` and then `done`, by way of another thread if one is to be had.
static void run_aside(Message *message, void (*work)(void *), void (*done)(void *)) {
  RpcPeer *peer = message->peer;
  const RpcHandlers *handlers = &peer->service->handlers;
  if (!peer->link || !handlers->offload(handlers->context, peer, work, done, message)) {
    work(message);
    done(message);
  }
}

static void parse_and_check(void *argument) {
  Message *message = argument;
  parse(message);
  for (size_t i = 0; i < message->count; i++) {
    check_call(&message->calls[i]);
  }
}

static void mark_read(Message *message) {
  RpcPeer *peer = message->peer;
  message->is_past_quota = message->tree_bytes > RPC_SMALL_BYTES &&
                           !peer_has_room(peer, RPC_FOR_PARSING, message->tree_bytes);
  peer_charge(peer, RPC_FOR_PARSING, message->tree_bytes);
  message->stage = MESSAGE_READ;
}

static void finish_reading(void *argument) {
  Message *message = argument;
  mark_read(message);
  peer_wake(message->peer);
  message_release(message);
}

void message_read(Message *message) {
  assert(message->stage == MESSAGE_UNREAD);
  message->is_trusted = message->peer->trusted;
  if (!message_is_large(message)) {
    parse(message);
    mark_read(message);
    return;
  }
  message->stage = MESSAGE_READING;
  message->holds++;
  message->peer->holds_large = true;
  run_aside(message, parse_and_check, finish_reading);
}

static void free_calls(void *argument) {
  Message *message = argument;
  for (size_t i = 0; i < message->count; i++) {
    json_writer_free(&message->calls[i].outcome);
  }
  if (message->is_batch) {
    free(message->calls);
  }
  cJSON_Delete(message->root);
}

static void free_rest(void *argument) {
  Message *message = argument;
  RpcPeer *peer = message->peer;
  if (message_is_large(message) && message->stage == MESSAGE_READ) {
    peer->holds_large = false;
    peer_wake(peer);
  }
  free(message);
  peer_release(peer);
}

void message_release(Message *message) {
  assert(message->holds > 0);
  if (--message->holds > 0) {
    return;
  }
  // Before the reply leaves, so that the client's next call finds the room free.
  RpcPeer *peer = message->peer;
  peer_refund(peer, RPC_FOR_MESSAGES, bytes_counted(message->capacity));
  peer_refund(peer, RPC_FOR_PARSING, message->tree_bytes);
  peer_refund(peer, RPC_FOR_REPLIES, message->reply_bytes);
  if (message->count && message->started == message->count) {
    reply_send(message);
  }
  if (message_is_large(message) && message->root) {
    run_aside(message, free_calls, free_rest);
  } else {
    free_calls(message);
    free_rest(message);
  }
}

static void end_call(RpcCall *call) {
  Message *message = call->message;
  RpcPeer *peer = message->peer;
  if (call->request.is_notification) {
    json_writer_free(&call->outcome);
  }
  message->reply_bytes += call->outcome.length;
  peer_charge(peer, RPC_FOR_REPLIES, call->outcome.length);
  if (message->is_batch && message->reply_bytes > RPC_BACKLOG_BYTES) {
    json_writer_free(&call->outcome);
    peer_end(peer, RPC_OVERLOADED, "the replies to a batch are too large");
  }
  assert(peer->calls_in_flight > 0);
  peer->calls_in_flight--;
  peer_wake(peer);
  message_release(message);
}

void rpc_send_refusal(RpcCall *call) {
  call->failed = true;
  end_call(call);
}

// Why a valid call is refused for the memory that it would take; or NULL.
static const char *lack_of_room(const Message *message) {
  if (message->is_past_quota) {
    return "not run: this user's calls under way have used up the quota of memory";
  }
  if (message->reply_bytes > RPC_BATCH_REPLY_BYTES) {
    return "not run: the replies to this batch are too large already";
  }
  if (message->reply_bytes > RPC_SMALL_BYTES && !peer_has_room(message->peer, RPC_FOR_REPLIES, 0)) {
    return "not run: this user's unread replies hold too much memory";
  }
  return NULL;
}

void message_start_call(Message *message) {
  RpcPeer *peer = message->peer;
  assert(message->stage == MESSAGE_READ && message->started < message->count);
  RpcCall *call = &message->calls[message->started++];
  check_call(call);
  peer->calls_in_flight++;
  // The last call takes over the inbox's hold, so the reply leaves at the moment that it ends.
  if (message->started == message->count) {
    DL_DELETE(peer->inbox, message);
  } else {
    message->holds++;
  }
  const RpcHandlers *handlers = &peer->service->handlers;
  const char *lack = lack_of_room(message);
  if (!call->request.method && handlers->refused && cJSON_IsObject(call->request.params)) {
    handlers->refused(handlers->context, call);
  } else if (!call->request.method) {
    rpc_send_refusal(call);
  } else if (peer->ending) {
    rpc_fail(call, rpc_ending_kind(peer->ending), "", "not run: the connection is closing", NULL);
  } else if (lack) {
    rpc_fail(call, "limit", "", lack, NULL);
  } else {
    handlers->called(handlers->context, call, call->request.method->handler);
  }
}

RpcPeer *rpc_call_peer(const RpcCall *call) {
  return call->message->peer;
}

const cJSON *rpc_call_params(const RpcCall *call) {
  return call->request.params;
}

RpcAttachment rpc_call_attachment(const RpcCall *call) {
  return call->message->attachment;
}

JsonWriter *rpc_result(RpcCall *call) {
  return &call->outcome;
}

void rpc_succeed(RpcCall *call) {
  if (!call->outcome.length && !call->outcome.failed) {
    json_null(&call->outcome);
  }
  if (call->outcome.failed) {
    rpc_fail(call, "internal_error", "", "the call took effect, but no memory is left to say how",
             NULL);
    return;
  }
  size_t length = call->outcome.length;
  if (length > RPC_SMALL_BYTES && !peer_has_room(call->message->peer, RPC_FOR_REPLIES, length)) {
    rpc_fail(call, "limit", "",
             "the call ran, but its reply was dropped: this user's unread replies hold too much "
             "memory; read them, or close their connections",
             NULL);
    return;
  }
  end_call(call);
}

void rpc_fail(RpcCall *call, const char *kind, const char *field, const char *message,
              const char *details) {
  RpcPeer *peer = call->message->peer;
  peer->denied |= !strcmp(kind, "unauthorized");
  call->failed = true;
  json_writer_free(&call->outcome);
  catalog_write_error(&peer->service->catalog, &call->outcome, kind, field, message, details);
  end_call(call);
}
