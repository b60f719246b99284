// The listening socket, and who is let in when descriptors run short.
#pragma once

#include "net/connection.h"

// Sets the net's listener, url and client_limit.
bool listener_bind(Net *net, Error *error);
// Starts accepting, or starts again after a failure to.
void listener_resume(Net *net);
// Takes over an accepted socket, and closes it on failure.
void listener_adopt(Net *net, int socket);
