// The simulations at their usual sizes and far beyond, on the best instruction set.
// `bench_scale PART` runs one part.
//
// Each world estimates what its ticks will cost, and the daemon uses that to choose between its
// loop and a worker. Every tick that is timed here is compared with its estimate, and the last two
// rows give the worst case in each direction.
#include "scale.h"

#include <string.h>

enum { ROUNDS = 3, ROUND_NANOSECONDS = 3000000 };

double best_time(void (*work)(void *), void *argument) {
  double best = HUGE_VAL;
  for (long round = 0, calls = 1; round < ROUNDS;) {
    double start = cpu_nanoseconds();
    for (long call = 0; call < calls; call++) {
      work(argument);
    }
    double spent = cpu_nanoseconds() - start;
    if (spent < ROUND_NANOSECONDS) {
      calls *= 2;
    } else {
      best = fmin(best, spent / (double)calls);
      round++;
    }
  }
  return best;
}

static void print_time(double nanoseconds) {
  int scale = (nanoseconds >= 999.5) + (nanoseconds >= 999500);
  printf("%.3g %s\t", nanoseconds / pow(1000, scale), (const char *[]){"ns", "µs", "ms"}[scale]);
}

static void print_sides(const char *work, double ours, const char *other, double theirs) {
  printf("%s\t", work);
  print_time(ours);
  printf("%s\t", other);
  print_time(theirs);
}

static void print_verdict(double ratio, const char *target, const char *reason) {
  printf("%.2f\t%s%s%s\n", ratio, target, reason ? "\t" : "", reason ? reason : "");
}

void report_within_three(const char *work, double ours, const char *other, double theirs,
                         const char *reason) {
  print_sides(work, ours, other, theirs);
  print_verdict(ours / theirs, "< 3", ours < 3 * theirs ? NULL : reason);
}

void report_peer(const char *work, double ours, const char *peer, double theirs,
                 const char *reason) {
  print_sides(work, ours, peer, theirs);
  print_verdict(theirs / ours, ">= 2", theirs >= 2 * ours ? NULL : reason);
}

typedef struct {
  const Model *model;
  State *state, *copy;
  void *scratch;
  int64_t ticks;
} Subject;

static void run_ticks(void *argument) {
  const Subject *it = argument;
  memcpy(it->copy, it->state, it->model->layout.size);
  for (Progress progress = {0}; progress.ticks < it->ticks;) {
    require(it->copy->status == EPISODE_RUNNING, "an episode ended while it was timed");
    it->model->spec.world->advance(it->model, it->copy, &(Action){{0}}, it->ticks - progress.ticks,
                                   it->scratch, &progress);
  }
}

static struct Estimate {
  char work[160];
  double real, estimated;
} lowest = {.real = 0, .estimated = 1}, highest = {.real = 1, .estimated = 0};

double tick_time(const char *work, const Model *model, State *state, int64_t ticks) {
  Subject it = {model, state, state_allocate(&model->layout), .ticks = ticks};
  require(it.copy && posix_memalign(&it.scratch, STATE_ALIGNMENT, model->scratch_size) == 0,
          "out of memory");
  struct Estimate now = {.real = best_time(run_ticks, &it) / (double)ticks,
                         .estimated = model->spec.world->cost(model, state, ticks) / (double)ticks};
  snprintf(now.work, sizeof now.work, "%s", work);
  lowest = now.real / now.estimated > lowest.real / lowest.estimated ? now : lowest;
  highest = now.estimated / now.real > highest.estimated / highest.real ? now : highest;
  free(it.copy);
  free(it.scratch);
  return now.real;
}

static void report_estimates(void) {
  char work[256];
  snprintf(work, sizeof work, "the tick that most exceeds its estimate: %s", lowest.work);
  report_within_three(work, lowest.real, "the estimate", lowest.estimated, NULL);
  snprintf(work, sizeof work, "the estimate that most exceeds its tick: %s", highest.work);
  report_within_three(work, highest.estimated, "the tick", highest.real,
                      "it is a mean over the map, and the track is clearer than the rest");
}

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    void (*run)(void);
  } parts[] = {{"walls", bench_walls},
               {"crumbs", bench_crumbs},
               {"networks", bench_networks},
               {"arena", bench_arena}};
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    if (count < 2 || strcmp(arguments[1], parts[i].name) == 0) {
      parts[i].run();
    }
  }
  require(lowest.real > 0, "the parts are walls, crumbs, networks and arena");
  report_estimates();
  return EXIT_SUCCESS;
}
