#include "by_hand.h"

#include "rule/vector_maths.h"

// It has the machine's tanh, but none of its checks for NaN and tiny numbers.
enum { NEURONS_MAX = 32, LANES = 16 };

INLINE void adapt(Learning learning, Floats *synapse, Floats pre, Floats post, float reward) {
  if (learning == LEARNING_ABCD) {
    synapse[0] +=
        0.001f * (synapse[1] * (pre * post) + synapse[2] * pre + synapse[3] * post + synapse[4]);
  } else {
    synapse[1] = 0.9f * synapse[1] + pre * post;
    synapse[0] += (0.001f * reward) * synapse[1];
  }
}

// Alone, a vector runs along the outputs. Returns the memory of the next layer.
INLINE Floats *layer_alone(Learning learning, Floats *synapses, const float *pre, int inputs,
                           float *post, int outputs, float reward) {
  int size = learning == LEARNING_ABCD ? 5 : 2;
  int vectors = (outputs + SIMD_FLOATS - 1) / SIMD_FLOATS;
  Floats sums[NEURONS_MAX / SIMD_FLOATS] = {0};
  for (int i = 0; i < inputs; i++) {
    for (int v = 0; v < vectors; v++) {
      sums[v] += synapses[(i * vectors + v) * size] * pre[i];
    }
  }
  for (int v = 0; v < vectors; v++) {
    save(post + v * SIMD_FLOATS, sums[v] = vector_tanh(sums[v]));
  }
  for (int i = 0; i < inputs; i++) {
    for (int v = 0; v < vectors; v++, synapses += size) {
      adapt(learning, synapses, splat(pre[i]), sums[v], reward);
    }
  }
  return synapses;
}

INLINE Floats *layer_in_lanes(Learning learning, Floats *synapses, const float *pre, int inputs,
                              float *post, int outputs, float reward) {
  int size = learning == LEARNING_ABCD ? 5 : 2;
  for (int j = 0; j < outputs; j++) {
    Floats sum = {0};
    for (int i = 0; i < inputs; i++) {
      sum += synapses[(j * inputs + i) * size] * load(pre + i * SIMD_FLOATS);
    }
    save(post + j * SIMD_FLOATS, vector_tanh(sum));
  }
  for (int j = 0; j < outputs; j++) {
    for (int i = 0; i < inputs; i++, synapses += size) {
      adapt(learning, synapses, load(pre + i * SIMD_FLOATS), load(post + j * SIMD_FLOATS), reward);
    }
  }
  return synapses;
}

INLINE void run_network(Learning learning, bool in_lanes, float *memory, const float *observations,
                        int ticks, int layers, const int *sizes) {
  _Alignas(64) float values[3][NEURONS_MAX * LANES];
  for (int tick = 0; tick < ticks; tick++) {
    Floats *synapses = (Floats *)memory;
    for (int part = 0; part < (in_lanes ? LANES / SIMD_FLOATS : 1); part++) {
      const float *pre = observations + (tick % 8) * LANES;
      float reward = pre[0];
#pragma GCC unroll 3
      for (int k = 0; k < layers; k++) {
        synapses =
            in_lanes
                ? layer_in_lanes(learning, synapses, pre, sizes[k], values[k], sizes[k + 1], reward)
                : layer_alone(learning, synapses, pre, sizes[k], values[k], sizes[k + 1], reward);
        pre = values[k];
      }
    }
    __asm__ volatile("" ::"r"(values) : "memory"); // a world would run here
  }
}

INLINE void run_sized(Learning learning, int network, bool in_lanes, float *memory,
                      const float *observations, int ticks) {
  if (network == 0) {
    run_network(learning, in_lanes, memory, observations, ticks, 1, (const int[]){INPUTS, 2});
  } else if (network == 1) {
    run_network(learning, in_lanes, memory, observations, ticks, 2, (const int[]){INPUTS, 16, 1});
  } else {
    run_network(learning, in_lanes, memory, observations, ticks, 3,
                (const int[]){INPUTS, 32, 32, 2});
  }
}

void SIMD_NAME(by_hand)(Learning learning, int network, bool in_lanes, float *memory,
                        const float *observations, int ticks) {
  if (learning == LEARNING_ABCD && in_lanes) {
    run_sized(LEARNING_ABCD, network, true, memory, observations, ticks);
  } else if (learning == LEARNING_ABCD) {
    run_sized(LEARNING_ABCD, network, false, memory, observations, ticks);
  } else if (in_lanes) {
    run_sized(LEARNING_TRACE, network, true, memory, observations, ticks);
  } else {
    run_sized(LEARNING_TRACE, network, false, memory, observations, ticks);
  }
}
