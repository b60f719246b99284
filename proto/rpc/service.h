// JSON-RPC 2.0 as its handlers see it. A call reaches a handler only after its method and
// parameters have been checked against the OpenRPC document. Everything here belongs to one thread,
// except where it says otherwise.
#pragma once

#include "rpc/memory.h"
#include "json/writer.h"

#include <cjson/cJSON.h>

typedef struct RpcService RpcService;
// A WebSocket, or one POST. It stays valid until `closed` has run and its last call has ended.
typedef struct RpcPeer RpcPeer;
typedef struct RpcCall RpcCall;

// Raw bytes that follow a call's JSON, at any alignment.
typedef struct {
  const char *bytes;
  size_t size;
} RpcAttachment;

typedef struct {
  void *context;
  // `token` is the bearer token, or NULL. Returning false refuses the peer as unauthorized, and
  // `closed` does not follow.
  bool (*opened)(void *context, RpcPeer *peer, const char *token);
  void (*closed)(void *context, RpcPeer *peer);
  // The peer's backlog, which was not empty, has been written out.
  void (*drained)(void *context, RpcPeer *peer);
  // `method` is what rpc_service_bind was given. The call must be ended, now or later.
  void (*called)(void *context, RpcCall *call, const void *method);
  // Runs `work` on another thread and then `done` on this one: how large messages are parsed.
  // Returns false if it cannot.
  bool (*offload)(void *context, RpcPeer *peer, void (*work)(void *), void (*done)(void *),
                  void *argument);
  // Optional: a call whose parameters failed the check, so that its answer can wait its turn. It
  // must be ended by rpc_send_refusal, now or later.
  void (*refused)(void *context, RpcCall *call);
  RpcQuota quota;
} RpcHandlers;

// The document's components.errors gives each kind of error its code. NULL if it is unsound.
RpcService *rpc_service_create(const char *openrpc, size_t length, RpcHandlers handlers);
void rpc_service_destroy(RpcService *service);
// False if the document has no such method.
bool rpc_service_bind(RpcService *service, const char *name, const void *method);

RpcPeer *rpc_call_peer(const RpcCall *call);
// An object, never NULL. It and rpc_result's writer are the call's own until it ends, and one other
// thread at a time may use them.
const cJSON *rpc_call_params(const RpcCall *call);
JsonWriter *rpc_result(RpcCall *call);
// Empty unless the call has the parameter "attached". It too lasts until the call ends.
RpcAttachment rpc_call_attachment(const RpcCall *call);

// Each ends the call. rpc_fail drops whatever was written as the result; `field` may be "", and
// `details` is NULL or more members for the error's data, such as "\"tick\":7".
void rpc_succeed(RpcCall *call);
void rpc_fail(RpcCall *call, const char *kind, const char *field, const char *message,
              const char *details);
void rpc_send_refusal(RpcCall *call);

void *rpc_peer_data(const RpcPeer *peer);
void rpc_peer_set_data(RpcPeer *peer, void *data);
// A peer starts untrusted: it is held to small messages, and dropped if it stays so for long.
// Its memory counts for `user`, which is any pointer that stands for them as long as the service.
void rpc_peer_trust(RpcPeer *peer, void *user);
// True once no reply can reach it. That may be before `closed`, which waits for its queued calls.
bool rpc_peer_has_gone(const RpcPeer *peer);
// False for a POST, and once closed.
bool rpc_peer_takes_notifications(const RpcPeer *peer);
// Bytes that wait because the peer is not reading fast enough.
size_t rpc_peer_backlog(const RpcPeer *peer);
// Never dropped: a peer too far behind is closed. No handler runs inside this call.
void rpc_notify(RpcPeer *peer, const char *method, const char *params, size_t length);
// Closes the peer once its replies so far are out. No handler runs inside this call.
void rpc_peer_dismiss(RpcPeer *peer, const char *reason);
// The same, for a peer that has met a limit and may try again.
void rpc_peer_reject(RpcPeer *peer, const char *reason);
