#include "rpc/reply.h"

#include "rpc/limits.h"
#include "rpc/peer.h"

#include <string.h>

// A message is put together twice: first to measure it, with no room, and then in its place.
typedef struct {
  char *room;
  size_t length;
} Output;

static inline void put(Output *output, const char *text, size_t length) {
  if (output->room) {
    memcpy(output->room + output->length, text, length);
  }
  output->length += length;
}

static inline void put_text(Output *output, const char *text) {
  put(output, text, strlen(text));
}

// False when out of memory.
static bool put_reply(Output *output, const RpcCall *call, JsonWriter *id) {
  json_writer_rewind(id);
  json_tree(id, call->request.id);
  if (id->failed || call->outcome.failed) {
    return false;
  }
  put_text(output, "{\"jsonrpc\":\"2.0\",\"id\":");
  put(output, id->text, id->length);
  put_text(output, call->failed ? ",\"error\":" : ",\"result\":");
  put(output, call->outcome.text, call->outcome.length);
  put_text(output, "}");
  return true;
}

static bool put_replies(Output *output, const Message *message) {
  for (size_t i = 0; i < message->count; i++) {
    if (message->calls[i].request.is_notification) {
      continue;
    }
    if (message->is_batch) {
      put_text(output, output->length ? "," : "[");
    }
    if (!put_reply(output, &message->calls[i], &message->peer->service->envelope)) {
      return false;
    }
  }
  if (message->is_batch && output->length) {
    put_text(output, "]");
  }
  return true;
}

void reply_send(const Message *message) {
  RpcPeer *peer = message->peer;
  Output measured = {0};
  if (peer->hung_up || (message->is_batch && message->reply_bytes > RPC_BACKLOG_BYTES)) {
    return;
  }
  if (!put_replies(&measured, message)) {
    peer_end(peer, RPC_OVERLOADED, "out of memory");
    return;
  }
  char *room = measured.length ? peer->transport->room(peer->link, measured.length) : NULL;
  if (room) {
    put_replies(&(Output){room}, message);
  }
  if (peer->service->envelope.capacity > LARGE_MESSAGE_BYTES) {
    json_writer_free(&peer->service->envelope);
  }
}

static void put_notification(Output *output, const char *method, const char *params,
                             size_t length) {
  put_text(output, "{\"jsonrpc\":\"2.0\",\"method\":\"");
  put_text(output, method);
  put_text(output, "\",\"params\":");
  put(output, params, length);
  put_text(output, "}");
}

void rpc_notify(RpcPeer *peer, const char *method, const char *params, size_t length) {
  if (!rpc_peer_takes_notifications(peer)) {
    return;
  }
  if (length > RPC_SMALL_BYTES && !rpc_pool_has_room(peer->payer, RPC_FOR_REPLIES, length)) {
    peer_end(peer, RPC_OVERLOADED, "this user's unread replies hold too much memory");
    return;
  }
  Output measured = {0};
  put_notification(&measured, method, params, length);
  put_notification(&(Output){peer->transport->room(peer->link, measured.length)}, method, params,
                   length);
}

void rpc_write_refusal(const RpcService *service, JsonWriter *writer, const char *kind,
                       const char *message) {
  json_open_object(writer);
  json_string(json_at(writer, "jsonrpc"), "2.0");
  json_null(json_at(writer, "id"));
  catalog_write_error(&service->catalog, json_at(writer, "error"), kind, "", message, NULL);
  json_close_object(writer);
}
