// The readouts that every kind of autoencoder shares.
#pragma once

#include "maze/controller.h"

typedef struct {
  size_t count; // 0 where there is no autoencoder, which the readouts give as null
  float inputs[RAYS_MAX], rebuilt[RAYS_MAX];
} Reconstruction;

// Fills a zeroed Reconstruction with what the autoencoder makes of the sensors now.
typedef void Reconstruct(const Agent *agent, const State *state, Reconstruction *result);

void reconstruction_write(Sink *sink, const Model *model, const State *state,
                          Reconstruct *reconstruct);
// The mean absolute error.
void reconstruction_write_error(Sink *sink, const Model *model, const State *state,
                                Reconstruct *reconstruct);

// Defines write_reconstruction and write_reconstruction_error, for a table of readouts.
#define RECONSTRUCTION_WRITERS(reconstruct)                                                        \
  static void write_reconstruction(Sink *sink, const Model *model, const State *state) {           \
    reconstruction_write(sink, model, state, reconstruct);                                         \
  }                                                                                                \
  static void write_reconstruction_error(Sink *sink, const Model *model, const State *state) {     \
    reconstruction_write_error(sink, model, state, reconstruct);                                   \
  }
