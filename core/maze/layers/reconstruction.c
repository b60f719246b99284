#include "maze/layers/reconstruction.h"

void reconstruction_write(Sink *sink, const Model *model, const State *state,
                          Reconstruct *reconstruct) {
  Reconstruction result = {0};
  reconstruct(&model->agent, state, &result);
  if (result.count == 0) {
    sink_word(sink, NULL);
  } else {
    sink_reals(sink, result.rebuilt, result.count);
  }
}

void reconstruction_write_error(Sink *sink, const Model *model, const State *state,
                                Reconstruct *reconstruct) {
  Reconstruction result = {0};
  reconstruct(&model->agent, state, &result);
  float error = 0;
  for (size_t input = 0; input < result.count; input++) {
    error += fabsf(result.inputs[input] - result.rebuilt[input]);
  }
  if (result.count == 0) {
    sink_word(sink, NULL);
  } else {
    sink_real(sink, error / (float)result.count);
  }
}
