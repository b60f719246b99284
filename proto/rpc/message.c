#include "rpc/limits.h"
#include "rpc/peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

static size_t large_bytes(size_t capacity) {
  return capacity > LARGE_MESSAGE_BYTES ? capacity : 0;
}

bool message_append(RpcPeer *peer, const char *bytes, size_t size) {
  Message *message = peer->arriving;
  size_t length = message ? message->length : 0;
  size_t capacity = message ? message->capacity : 0;
  if (!message || length + size > capacity) {
    // Room doubles as bytes really come, so announcing a large message costs nothing.
    size_t grown = 2 * length + size < RPC_MESSAGE_BYTES ? 2 * length + size : RPC_MESSAGE_BYTES;
    size_t total = peer->service->large_bytes - large_bytes(capacity) + large_bytes(grown);
    message = total <= RPC_ALL_MESSAGES_BYTES ? realloc(message, sizeof *message + grown) : NULL;
    if (!message) {
      return false;
    }
    if (!peer->arriving) {
      *message = (Message){.peer = peer, .holds = 1};
      peer->holds++;
    }
    message->capacity = grown;
    peer->service->large_bytes = total;
    peer->arriving = message;
  }
  if (size) {
    memcpy(message->text + length, bytes, size);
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

static void parse(Message *message) {
  JsonFault fault;
  cJSON *root = message->root = json_parse_syntax(message->text, message->length, &fault);
  message->only_call = (RpcCall){.message = message, .source = root};
  message->calls = &message->only_call;
  message->count = 1;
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

static void finish_reading(void *argument) {
  Message *message = argument;
  message->stage = MESSAGE_READ;
  peer_wake(message->peer);
  message_release(message);
}

void message_read(Message *message) {
  message->is_trusted = message->peer->trusted;
  if (!message_is_large(message)) {
    parse(message);
    message->stage = MESSAGE_READ;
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
  peer->service->large_bytes -= large_bytes(message->capacity);
  if (message_is_large(message) && message->stage == MESSAGE_READ) {
    peer->holds_large = false;
    peer_wake(peer);
  }
  free(message);
  peer_release(peer);
}

void message_release(Message *message) {
  if (--message->holds) {
    return;
  }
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
  if (message->is_batch && message->reply_bytes > RPC_BACKLOG_BYTES) {
    json_writer_free(&call->outcome);
    peer_end(peer, RPC_OVERLOADED, "the replies to a batch are too large");
  }
  peer->calls_in_flight--;
  peer_wake(peer);
  message_release(message);
}

void rpc_send_refusal(RpcCall *call) {
  call->failed = true;
  end_call(call);
}

void message_start_call(Message *message) {
  RpcPeer *peer = message->peer;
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
  if (!call->request.method && handlers->refused && cJSON_IsObject(call->request.params)) {
    handlers->refused(handlers->context, call);
  } else if (!call->request.method) {
    rpc_send_refusal(call);
  } else if (peer->ending) {
    rpc_fail(call, rpc_ending_kind(peer->ending), "", "not run: the connection is closing", NULL);
  } else if (message->reply_bytes > RPC_BATCH_REPLY_BYTES) {
    rpc_fail(call, "limit", "", "not run: the replies to this batch are too large already", NULL);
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
