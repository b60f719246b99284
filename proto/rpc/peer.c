#include "rpc/peer.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

RpcPeer *rpc_peer_open(RpcService *service, const RpcTransport *transport, void *link,
                       const char *token) {
  RpcPeer *peer = malloc(sizeof *peer);
  if (!peer) {
    return NULL;
  }
  *peer = (RpcPeer){.service = service, .transport = transport, .link = link, .holds = 1};
  peer->payer = &service->memory.untrusted;
  if (!service->handlers.opened(service->handlers.context, peer, token)) {
    peer_release(peer);
    return NULL;
  }
  return peer;
}

void peer_release(RpcPeer *peer) {
  assert(peer->holds > 0);
  if (--peer->holds == 0) {
    for (RpcUse use = 0; use < RPC_USE_COUNT; use++) {
      assert(peer->holdings[use].bytes == 0);
    }
    free(peer->reason);
    free(peer);
  }
}

void peer_wake(RpcPeer *peer) {
  if (peer->link) {
    peer->transport->wake(peer->link);
  }
}

void peer_end(RpcPeer *peer, RpcEnding ending, const char *reason) {
  if (!peer->ending) {
    peer->ending = ending;
    peer->reason = strdup(reason);
    peer_wake(peer);
  }
}

void peer_charge(RpcPeer *peer, RpcUse use, size_t bytes) {
  rpc_hold(&peer->holdings[use], peer->payer, use, peer->holdings[use].bytes + bytes);
}

void peer_refund(RpcPeer *peer, RpcUse use, size_t bytes) {
  assert(peer->holdings[use].bytes >= bytes);
  rpc_hold(&peer->holdings[use], peer->payer, use, peer->holdings[use].bytes - bytes);
}

bool peer_has_room(const RpcPeer *peer, RpcUse use, size_t more) {
  size_t own = 0;
  for (RpcUse each = 0; each < RPC_USE_COUNT; each++) {
    own += peer->holdings[each].bytes;
  }
  return rpc_pool_has_room(peer->payer, use, more) && rpc_quota_has_room(peer->payer, own, more);
}

RpcPayer *rpc_peer_payer(const RpcPeer *peer) {
  return peer->payer;
}

void rpc_peer_drained(RpcPeer *peer) {
  peer->service->handlers.drained(peer->service->handlers.context, peer);
}

void *rpc_peer_data(const RpcPeer *peer) {
  return peer->data;
}

void rpc_peer_set_data(RpcPeer *peer, void *data) {
  peer->data = data;
}

void rpc_peer_trust(RpcPeer *peer, void *user) {
  peer->trusted = true;
  peer->payer = rpc_payer_of(&peer->service->memory, user);
  for (RpcUse use = 0; use < RPC_USE_COUNT; use++) {
    rpc_hold(&peer->holdings[use], peer->payer, use, peer->holdings[use].bytes);
  }
  peer_wake(peer);
}

bool rpc_peer_has_gone(const RpcPeer *peer) {
  return peer->hung_up;
}

bool rpc_peer_takes_notifications(const RpcPeer *peer) {
  return !peer->hung_up && peer->transport->takes_notifications;
}

size_t rpc_peer_backlog(const RpcPeer *peer) {
  return peer->hung_up ? 0 : peer->transport->backlog(peer->link);
}

void rpc_peer_dismiss(RpcPeer *peer, const char *reason) {
  peer_end(peer, RPC_DISMISSED, reason);
}

void rpc_peer_reject(RpcPeer *peer, const char *reason) {
  peer_end(peer, RPC_OVERLOADED, reason);
}
