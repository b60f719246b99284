#include "rpc/memory.h"

#include "rpc/limits.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>

// Users who hold less than this are too light to be worth a share of a pool.
enum { LIGHT_BYTES = 1 << 20 };

static const size_t pool_sizes[RPC_USE_COUNT] = {
    [RPC_FOR_MESSAGES] = RPC_ALL_MESSAGES_BYTES,
    [RPC_FOR_REPLIES] = RPC_ALL_BACKLOGS_BYTES,
    [RPC_FOR_PARSING] = SIZE_MAX,
};

void rpc_memory_start(RpcMemory *memory, RpcQuota quota) {
  *memory = (RpcMemory){quota, .untrusted.memory = memory};
}

void rpc_memory_clear(RpcMemory *memory) {
  RpcPayer *payer = memory->by_user;
  HASH_CLEAR(hh, memory->by_user);
  while (payer) {
    RpcPayer *next = payer->hh.next;
    free(payer);
    payer = next;
  }
}

RpcPayer *rpc_payer_of(RpcMemory *memory, void *user) {
  RpcPayer *payer = NULL;
  HASH_FIND_PTR(memory->by_user, &user, payer);
  if (payer) {
    return payer;
  }
  payer = calloc(1, sizeof *payer);
  if (!payer) {
    return &memory->untrusted;
  }
  payer->user = user;
  payer->memory = memory;
  HASH_ADD_PTR(memory->by_user, user, payer);
  if (!payer->hh.tbl) {
    free(payer);
    return &memory->untrusted;
  }
  return payer;
}

static bool has_share(const RpcPayer *payer, RpcUse use) {
  return payer->held[use] >= LIGHT_BYTES;
}

static void count(RpcPayer *payer, RpcUse use, ptrdiff_t change) {
  RpcMemory *memory = payer->memory;
  assert(change >= 0 || payer->held[use] >= (size_t)-change);
  memory->holders[use] -= has_share(payer, use);
  payer->held[use] += (size_t)change;
  memory->held[use] += (size_t)change;
  memory->holders[use] += has_share(payer, use);
  if (payer->user && memory->quota.count) {
    memory->quota.count(payer->user, change);
  }
}

void rpc_hold(RpcHolding *holding, RpcPayer *payer, RpcUse use, size_t bytes) {
  if (holding->bytes > RPC_SMALL_BYTES) {
    count(holding->payer, use, -(ptrdiff_t)holding->bytes);
  }
  *holding = (RpcHolding){payer, bytes};
  if (bytes > RPC_SMALL_BYTES) {
    count(payer, use, (ptrdiff_t)bytes);
  }
}

bool rpc_pool_has_room(const RpcPayer *payer, RpcUse use, size_t more) {
  const RpcMemory *memory = payer->memory;
  if (memory->held[use] + more <= pool_sizes[use]) {
    return true;
  }
  size_t holders = memory->holders[use] + !has_share(payer, use);
  return payer->held[use] + more <= pool_sizes[use] / holders;
}

bool rpc_quota_has_room(const RpcPayer *payer, size_t own, size_t more) {
  const RpcQuota *quota = &payer->memory->quota;
  size_t held = 0;
  for (RpcUse use = 0; use < RPC_USE_COUNT; use++) {
    held += payer->held[use];
  }
  if (!payer->user || !quota->allows || held < own + LIGHT_BYTES) {
    return true;
  }
  return quota->allows(payer->user, more);
}
