// The memory that messages and replies hold, counted for each user.
//
// Messages on their way in share one pool, and replies on their way out another. While a pool is
// full, only a user who would hold more than an equal share of it is refused, so nobody is refused
// for what others hold. All of it counts against the user's own quota too.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

// No more than this is neither counted nor refused, so that small calls always work. The limits on
// connections and on calls bound it.
enum { RPC_SMALL_BYTES = 16 << 10 };

typedef enum {
  RPC_FOR_MESSAGES, // their text
  RPC_FOR_REPLIES,
  RPC_FOR_PARSING, // messages as trees, which are in no pool
  RPC_USE_COUNT,
} RpcUse;

// Both are optional. `user` is what rpc_peer_trust was given.
typedef struct {
  void (*count)(void *user, ptrdiff_t change);
  bool (*allows)(void *user, size_t more);
} RpcQuota;

// One user, or all peers that are not trusted. It lasts as long as the service.
typedef struct {
  void *user;
  struct RpcMemory *memory;
  size_t held[RPC_USE_COUNT];
  UT_hash_handle hh;
} RpcPayer;

typedef struct RpcMemory {
  RpcQuota quota;
  RpcPayer untrusted, *by_user;
  size_t held[RPC_USE_COUNT];
  size_t holders[RPC_USE_COUNT]; // payers who hold enough to be given a share
} RpcMemory;

// What one peer or connection holds for one use. It starts as zeros, and must end with 0 bytes.
typedef struct {
  RpcPayer *payer;
  size_t bytes;
} RpcHolding;

void rpc_memory_start(RpcMemory *memory, RpcQuota quota);
void rpc_memory_clear(RpcMemory *memory);
RpcPayer *rpc_payer_of(RpcMemory *memory, void *user);

// Sets the holding to `bytes`, and moves it to `payer` if it was another's.
void rpc_hold(RpcHolding *holding, RpcPayer *payer, RpcUse use, size_t bytes);
bool rpc_pool_has_room(const RpcPayer *payer, RpcUse use, size_t more);
// `own` is what the asking peer holds. One peer at a time may pass the quota, so that a user whose
// sessions have filled it can still read them, and delete them in a batch.
bool rpc_quota_has_room(const RpcPayer *payer, size_t own, size_t more);
