// JSON-RPC as a transport sees it: bytes go in, whole messages come out, and handlers run only
// during the turns that the transport gives each peer.
#pragma once

#include "rpc/service.h"

// None of these may call back into the peer, except to ask its status.
typedef struct {
  // Room for one outgoing message, which is filled at once; NULL if the link is of no more use.
  char *(*room)(void *link, size_t length);
  size_t (*backlog)(const void *link);
  // Asks for a turn, and for the peer's status to be read again.
  void (*wake)(void *link);
  bool takes_notifications;
} RpcTransport;

typedef enum {
  RPC_OPEN,
  RPC_DISMISSED, // by a handler, or for a large message before logging in
  RPC_TOO_LARGE,
  RPC_OVERLOADED,
} RpcEnding;

typedef struct {
  bool trusted;
  bool denied;      // it is untrusted, and a call has failed for that
  bool wants_input; // when false, stop reading soon: what still comes is kept
  bool has_input;   // some calls have yet to reach their handlers
  bool has_calls;   // some calls have yet to end
  RpcEnding ending; // unless RPC_OPEN, write out what was sent, give the reason and close
  const char *reason;
} RpcStatus;

// `token` may be NULL. Returns NULL if the handlers refuse it, or when out of memory.
RpcPeer *rpc_peer_open(RpcService *service, const RpcTransport *transport, void *link,
                       const char *token);
// Takes a piece of a message, of which at least `to_come` more bytes will follow.
void rpc_peer_receive(RpcPeer *peer, const char *bytes, size_t size, uint64_t to_come, bool last);
// Starts calls for a fraction of a millisecond at most, and says whether more could start now.
bool rpc_peer_take_turn(RpcPeer *peer);
RpcStatus rpc_peer_status(const RpcPeer *peer);
// Whom the transport's own memory counts for: the peer's user, or with no peer, nobody.
RpcPayer *rpc_peer_payer(const RpcPeer *peer);
RpcPayer *rpc_untrusted_payer(RpcService *service);
void rpc_peer_drained(RpcPeer *peer);
// Nothing more can be sent. Whole messages that came before are still owed their turns.
void rpc_peer_hang_up(RpcPeer *peer);
// Drops the calls that have not started. The link is not used again.
void rpc_peer_close(RpcPeer *peer);

// A whole response with a null id, for a refusal that belongs to no one call.
void rpc_write_refusal(const RpcService *service, JsonWriter *writer, const char *kind,
                       const char *message);
// The kind of error that goes with an ending.
static inline const char *rpc_ending_kind(RpcEnding ending) {
  return ending == RPC_DISMISSED ? "unauthorized" : "limit";
}
