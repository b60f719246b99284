// The other end of a POST, for commands that ask something of a daemon on this machine.
#pragma once

#include "base/error.h"

// `url` is as net_url gives it. Blocks, and returns the reply's body for the caller to free. Fails
// with ERROR_UNAVAILABLE if nothing listens there.
char *net_post(const char *url, const char *token, const char *message, Error *error);
