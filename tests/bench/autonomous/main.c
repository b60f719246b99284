// A tick of raahn_autonomous, with all its learning, against a plain scalar tick that learns
// nothing.
#include "bench/measure.h"
#include "oracle/maze_rig.h"

enum { ROUNDS = 5, TRIALS = 5 };

static double time_learning(const Rig *rig) {
  double start = cpu_nanoseconds();
  int64_t ticks = 0;
  for (uint64_t seed = 0; seed < TRIALS; seed++) {
    episode_start(rig->model, rig->state, seed, NULL);
    ticks += rig_step(rig, 0, INT32_MAX).ticks;
  }
  return (cpu_nanoseconds() - start) / 1e3 / (double)ticks;
}

static double time_oracle(void) {
  static OracleLesson lesson;
  double start = cpu_nanoseconds();
  oracle_drive(&two_detours, &lesson);
  return (cpu_nanoseconds() - start) / 1e3 / ORACLE_TRAIN_TICKS;
}

int main(void) {
  Spec spec = rig_spec("raahn_autonomous", &two_detours, NULL);
  Simd narrowest = simd_best() == SIMD_BASELINE ? SIMD_BASELINE : SIMD_AVX2;
  for (Simd simd = narrowest; simd <= simd_best(); simd++) {
    Error error = {0};
    Model *model = maze_world.model_create(&spec, simd, &error);
    require(model, error.message);
    Rig rig = rig_around(model, 0);
    double ours = HUGE_VAL;
    double theirs = HUGE_VAL;
    for (int round = 0; round < ROUNDS; round++) {
      ours = fmin(ours, time_learning(&rig));
      theirs = fmin(theirs, time_oracle());
    }
    printf("raahn_autonomous tick, learning from a novelty buffer (%s)\t%.2f µs\t"
           "the oracle's tick, no learning\t%.2f µs\t%.2f\t>= 1\n",
           simd_word(simd), ours, theirs, theirs / ours);
    rig_stop(&rig);
  }
  return EXIT_SUCCESS;
}
