#include "arena/model.h"

// The default comes first.
#define CONTROLLERS(X)                                                                             \
  X(arena_fnn)                                                                                     \
  X(arena_snn)                                                                                     \
  X(arena_snn_modular)                                                                             \
  X(arena_random)                                                                                  \
  X(arena_client)

#define DECLARE(name) extern const ArenaController name;
#define LIST(name) &(name).base,

CONTROLLERS(DECLARE)

const Controller *const arena_controllers[] = {CONTROLLERS(LIST) NULL};
