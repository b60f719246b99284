// One message, from its first byte to its reply.
#pragma once

#include "rpc/state.h"

// Adds to the message that is arriving, which may move. False if there is no room for it.
bool message_append(RpcPeer *peer, const char *bytes, size_t size);
// Makes the calls, at once or by waking the peer later.
void message_read(Message *message);
void message_start_call(Message *message);
void message_release(Message *message);
