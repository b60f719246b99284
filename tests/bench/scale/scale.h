// What the parts of this benchmark share. Times are in nanoseconds of CPU.
#pragma once

#include "base/world.h"
#include "bench/measure.h"

// The least time that a call of `work` takes, over a few rounds of many calls.
double best_time(void (*work)(void *), void *argument);

// Of `count` multiplications and as many additions, in the widest vectors, from the first cache.
double multiply_add_time(double count);

// A tick's time, over the `ticks` that follow `state`, which is left as it was. The world's own
// estimate of it is noted for the rows that judge those.
double tick_time(const char *work, const Model *model, State *state, int64_t ticks);

// A row that should be under three times its floor. `reason` is shown if it is not, and may be
// NULL.
void report_floor(const char *work, double ours, const char *floor_name, double floor,
                  const char *reason);
// A row that should be twice as fast as its peer.
void report_peer(const char *work, double ours, const char *peer, double theirs,
                 const char *reason);
// Rows for saving, loading and hashing the state.
void report_state(const char *name, const Model *model, State *state);

void bench_walls(void);
void bench_crumbs(void);
void bench_networks(void);
void bench_arena(void);
