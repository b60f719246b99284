// What the parts of this benchmark share. Times are in nanoseconds of CPU.
#pragma once

#include "base/world.h"
#include "bench/measure.h"

// The least time that a call of `work` takes, over a few rounds of many calls.
double best_time(void (*work)(void *), void *argument);

// A tick's time, over the `ticks` that follow `state`, which is left as it was. The world's own
// estimate of it is noted for the rows that judge those.
double tick_time(const char *work, const Model *model, State *state, int64_t ticks);

// A row that should take under three times as long as `other`. `reason` is shown if it does not,
// and may be NULL.
void report_within_three(const char *work, double ours, const char *other, double theirs,
                         const char *reason);
// A row that should be twice as fast as its peer.
void report_peer(const char *work, double ours, const char *peer, double theirs,
                 const char *reason);

void bench_walls(void);
void bench_crumbs(void);
void bench_networks(void);
void bench_arena(void);
