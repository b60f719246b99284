// The paths that a report draws: the first trial of each outcome, in some of the conditions, run
// again to see where the robot went.
#pragma once

#include "experiments/tally.h"
#include "scheduler/scratch.h"

typedef struct Paths Paths;

// `tallies` must outlive the result. NULL when out of memory.
Paths *paths_create(const Plan *plan, const void *tallies, Simd simd);
// Runs for about `nanoseconds`, or until they are finished.
bool paths_advance(Paths *paths, double nanoseconds, Scratch *scratch, Error *error);
bool paths_are_finished(const Paths *paths);
// The members "scenes" and "paths" of a summary.
void paths_write_members(JsonWriter *writer, const Paths *paths);
void paths_free(Paths *paths); // NULL is fine
