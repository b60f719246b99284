// The listening socket, and who is let in when descriptors run short.
#pragma once

#include "net/connection.h"

// Sets the net's listener, url and client_limit.
bool listener_bind(Net *net, Error *error);
// Starts accepting, or starts again after a failure to.
void listener_resume(Net *net);
// True if no more clients can be given a peer.
bool listener_is_full(const Net *net);
