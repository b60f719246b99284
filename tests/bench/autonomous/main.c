// A tick of raahn_autonomous, with all its learning, against a plain scalar tick that learns
// nothing.
#include "oracle/maze_rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 5, TRIALS = 5 };

static double cpu_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_learning(const Rig *rig) {
  double start = cpu_microseconds();
  int64_t ticks = 0;
  for (uint64_t seed = 0; seed < TRIALS; seed++) {
    episode_start(rig->model, rig->state, seed, NULL);
    ticks += rig_step(rig, 0, INT32_MAX).ticks;
  }
  return (cpu_microseconds() - start) / (double)ticks;
}

static double time_oracle(void) {
  static OracleLesson lesson;
  double start = cpu_microseconds();
  oracle_drive(&two_detours, &lesson);
  return (cpu_microseconds() - start) / ORACLE_TRAIN_TICKS;
}

int main(void) {
  Spec spec = rig_spec("raahn_autonomous", &two_detours, NULL);
  Simd narrowest = simd_best() == SIMD_BASELINE ? SIMD_BASELINE : SIMD_AVX2;
  for (Simd simd = narrowest; simd <= simd_best(); simd++) {
    Error error = {0};
    Model *model = maze_world.model_create(&spec, simd, &error);
    if (!model) {
      fprintf(stderr, "bench_autonomous: %s\n", error.message);
      return EXIT_FAILURE;
    }
    Rig rig = rig_around(model, 0);
    double ours = HUGE_VAL;
    double theirs = HUGE_VAL;
    for (int round = 0; round < ROUNDS; round++) {
      ours = fmin(ours, time_learning(&rig));
      theirs = fmin(theirs, time_oracle());
    }
    printf("raahn_autonomous tick, learning from a novelty buffer (%s)\t%.2f us\t"
           "the oracle's tick, no learning\t%.2f us\t%.2f\t>= 1\n",
           simd_word(simd), ours, theirs, theirs / ours);
    rig_stop(&rig);
  }
  return EXIT_SUCCESS;
}
