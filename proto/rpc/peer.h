// What the rest of this layer does to a peer.
#pragma once

#include "rpc/state.h"

void peer_wake(RpcPeer *peer);
void peer_end(RpcPeer *peer, RpcEnding ending, const char *reason);
void peer_release(RpcPeer *peer);

// Counts memory that the peer has taken, or given back.
void peer_charge(RpcPeer *peer, RpcUse use, size_t bytes);
void peer_refund(RpcPeer *peer, RpcUse use, size_t bytes);
// Whether both the pool and the user's quota allow it more.
bool peer_has_room(const RpcPeer *peer, RpcUse use, size_t more);
