// A sweep's ticks beside the plain oracle, Enki and Brian2, in CPU time. Ours include starting the
// trials and the lanes that idle at the end. Each figure is the best of a few rounds.
#include "bench/measure.h"
#include "oracle/arena.h"
#include "oracle/arena_trials.h"

#include <sys/resource.h>

enum { ROUNDS = 3, RATE_TRIALS = 4096, SPIKING_TRIALS = 512, ENKI_TICKS = 2000000 };

void enki_drive(long ticks);

static double sweep_tick(const char *controller, Simd simd, size_t count, uint64_t seed) {
  Spec spec = arena_spec(controller, NULL);
  Trials trials = trials_start(arena_model(&spec, simd), count, 0);
  double start = cpu_nanoseconds();
  for (size_t i = 0; i < count; i++) {
    episode_start(trials.model, trials.states[i], seed + i, NULL);
  }
  trials_finish(&trials);
  double spent = cpu_nanoseconds() - start;
  int64_t ticks = 0;
  for (size_t i = 0; i < count; i++) {
    ticks += trials.states[i]->episode_tick;
  }
  trials_free(&trials);
  return spent / (double)ticks;
}

static double live_tick(const char *controller, Simd simd, uint64_t seed) {
  Spec spec = arena_spec(controller, NULL);
  Trials trials = trials_start(arena_model(&spec, simd), 16, seed);
  double start = cpu_nanoseconds();
  int64_t ticks = 0;
  for (size_t i = 0; i < trials.count; i++) {
    ticks += trials_advance(&trials, i, 0, INT64_MAX).ticks;
  }
  double spent = cpu_nanoseconds() - start;
  trials_free(&trials);
  return spent / (double)ticks;
}

static double oracle_tick(uint64_t seed) {
  Spec spec = arena_spec("fnn", NULL);
  double start = cpu_nanoseconds();
  int64_t ticks = 0;
  for (size_t i = 0; i < RATE_TRIALS / 4; i++) {
    OracleTrial trial;
    oracle_start(&trial, &spec.settings, seed + i);
    while (oracle_move(&trial)) {
    }
    ticks += trial.moves;
  }
  return (cpu_nanoseconds() - start) / (double)ticks;
}

static double enki_tick(void) {
  double start = cpu_nanoseconds();
  enki_drive(ENKI_TICKS);
  return (cpu_nanoseconds() - start) / ENKI_TICKS;
}

static double children_nanoseconds(void) {
  struct rusage usage;
  getrusage(RUSAGE_CHILDREN, &usage);
  return 1e9 * (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e3 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static double brian2_tick(void) {
  double before = children_nanoseconds();
  require(system("cd '" BRIAN2_FOLDER "' && ./main >/dev/null") == 0, "Brian2's program failed");
  return (children_nanoseconds() - before) / (1000.0 * BRIAN2_SECONDS);
}

static void keep_best(double *best, double figure) {
  *best = *best == 0 || figure < *best ? figure : *best;
}

static void report(const char *work, Simd simd, double ours, const char *peer, double theirs,
                   int target) {
  printf("%s (%s)\t%.1f ns\t%s\t%.0f ns\t%.1f\t>= %d\n", work, simd_word(simd), ours, peer, theirs,
         theirs / ours, target);
}

int main(void) {
  Simd best = simd_best();
  Simd least = best == SIMD_AVX512 ? SIMD_AVX2 : best;
  double oracle = 0, enki = 0, brian2 = 0;
  double live[SIMD_AVX512 + 1] = {0};
  double rate[SIMD_AVX512 + 1] = {0};
  double spiking[SIMD_AVX512 + 1] = {0};
  for (uint64_t round = 0; round < ROUNDS; round++) {
    uint64_t seed = round * RATE_TRIALS;
    keep_best(&oracle, oracle_tick(seed));
    keep_best(&enki, enki_tick());
    keep_best(&brian2, brian2_tick());
    for (Simd simd = least; simd <= best; simd++) {
      keep_best(&rate[simd], sweep_tick("fnn", simd, RATE_TRIALS, seed));
      keep_best(&spiking[simd], sweep_tick("snn", simd, SPIKING_TRIALS, seed));
      keep_best(&live[simd], live_tick("snn", simd, seed));
    }
  }
  for (Simd simd = least; simd <= best; simd++) {
    report("arena sweep, a rate network's tick", simd, rate[simd], "plain scalar C", oracle, 4);
    report("arena sweep, a rate network's tick", simd, rate[simd], "Enki, no sensors", enki, 6);
    report("arena sweep, a spiking tick", simd, spiking[simd], "Brian2 standalone", brian2, 20);
    report("arena session, a spiking tick", simd, live[simd], "Brian2 standalone", brian2, 20);
  }
  return EXIT_SUCCESS;
}
