// Advances several robots at once, faster than one by one and with the same bits.
#pragma once

#include "base/engine.h"

// Robots that share one drive. More would save little, and their weights would crowd the cache.
enum { TOGETHER_MAX = AGENT_LANES };

void maze_advance_all(const Model *base, Rollout *const *rollouts, size_t count, double nanoseconds,
                      void *scratch);
