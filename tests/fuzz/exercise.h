// What a reader accepts must also be fit to use, so each target goes on to use it.
#pragma once

#include "rpc/service.h"
#include "sessions/simulation.h"

#undef NDEBUG // a fuzzer's assertions are its purpose
#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// These last for the whole run.
Models *fuzz_models(void);
// Nanoseconds of simulation, by the worlds' own estimates.
TimeBudget fuzz_time_budget(double nanoseconds);

// Handlers for a service that keeps nothing of its peers, and has no other thread.
void ignore_peer(void *context, RpcPeer *peer);
bool stay_inline(void *context, RpcPeer *peer, void (*work)(void *), void (*done)(void *),
                 void *argument);

// Aborts unless the text is JSON, which has no NaN.
void require_json(const char *text, size_t length);
// Steps it a little, and writes its fields.
void exercise(Simulation *simulation);
