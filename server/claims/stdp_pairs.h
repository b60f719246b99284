// The arena paper's account of why STDP fails, outside any world: an input fires, then the output
// that it is meant for, and after a gap another output.
#pragma once

#include <cjson/cJSON.h>

#define STDP_PAIRS "stdp-pairs"

// In the form of a summary, as far as claims and figures need. NULL when out of memory.
cJSON *stdp_pairs_summary(void);
