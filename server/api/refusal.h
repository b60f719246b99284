#pragma once

#include "rpc/service.h"

// RpcHandlers' `refused`: calls that name one session are answered in order, the bad ones too.
void refuse_in_turn(void *api, RpcCall *call);
