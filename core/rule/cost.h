// How long a rule's ticks will take, which sets how many are run at a time.
//
// Every branch is assumed to be taken, except one of the form `if n % period == k`. Rules keep
// their heavy work there, and charging it to every tick would cut their time into uselessly short
// slices.
#pragma once

#include "rule/plan.h"

enum { PERIODIC_MAX = 4 };

typedef struct {
  double nanoseconds; // of every tick
  // Work for each tick where tick % period == phase.
  struct Periodic {
    int64_t period, phase;
    double nanoseconds;
  } periodic[PERIODIC_MAX];
  size_t periodic_count;
} TickCost;

TickCost tick_cost(Target target, const Code *code);
// Of __init__, in nanoseconds.
double start_cost(Target target, const Code *code);
double cost_of_ticks(const TickCost *cost, int64_t first, int64_t count);
