// How long a client may take, and how one that has vanished is told from one that is only quiet.
// Only its kernel is asked, never its program, so a client at a breakpoint counts as alive.
#pragma once

#include "net/connection.h"

// Sets the options of the listener, which each socket that it accepts inherits.
void timeouts_prepare(Net *net);
void timeouts_start(Connection *connection);
// Acts on each deadline that has passed. Call it about once a second.
void timeouts_check(Connection *connection);
