#pragma once

#include "rpc/state.h"

// Sends the replies of a message whose calls have all ended.
void reply_send(const Message *message);
