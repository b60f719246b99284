#include "arena/model.h"

extern const ArenaController arena_fnn, arena_snn, arena_snn_modular, arena_random, arena_client;

// The default comes first.
const Controller *const arena_controllers[] = {
    &arena_fnn.base,    &arena_snn.base,    &arena_snn_modular.base,
    &arena_random.base, &arena_client.base, NULL,
};
