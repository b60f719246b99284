#pragma once

#include <cjson/cJSON.h>

// Prints what claims.json holds: each paper's claims by experiment, and a count of the verdicts.
void print_verdicts(const cJSON *verdicts);
