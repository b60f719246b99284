// /metrics, in Prometheus's text format.
#pragma once

#include "api/api.h"

// For the caller to free. A member gets the daemon's figures and their own, an admin everyone's,
// and a guest NULL.
char *metrics_write(Api *api, RpcPeer *peer, size_t connections, size_t *size);
