// The simulations at their usual sizes and far beyond, on the best instruction set. Each part's
// file says what its floors are. `bench_scale PART` runs one part.
//
// A state's floor is a memcpy of its saved form. The last rows hold the worlds' estimates of their
// cost, which choose between the loop and a worker and cut the slices, against every tick timed.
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

void report_floor(const char *work, double ours, const char *floor_name, double floor,
                  const char *reason) {
  print_sides(work, ours, floor_name, floor);
  print_verdict(ours / floor, "< 3", ours < 3 * floor ? NULL : reason);
}

void report_peer(const char *work, double ours, const char *peer, double theirs,
                 const char *reason) {
  print_sides(work, ours, peer, theirs);
  print_verdict(theirs / ours, ">= 2", theirs >= 2 * ours ? NULL : reason);
}

typedef struct {
  const Model *model;
  State *state, *copy;
  void *memory; // scratch, or the saved form
  size_t size;
  int64_t ticks;
  uint64_t hash;
} Subject;

static void run_ticks(void *argument) {
  const Subject *it = argument;
  memcpy(it->copy, it->state, it->model->layout.size);
  for (Progress progress = {0}; progress.ticks < it->ticks;) {
    require(it->copy->status == EPISODE_RUNNING, "an episode ended while it was timed");
    it->model->spec.world->advance(it->model, it->copy, 0, it->ticks - progress.ticks, it->memory,
                                   &progress);
  }
}

static Subject subject_of(const Model *model, State *state, size_t size) {
  Subject it = {model, state, state_allocate(&model->layout), .size = size};
  require(it.copy && posix_memalign(&it.memory, STATE_ALIGNMENT, size) == 0, "out of memory");
  return it;
}

static struct Estimate {
  char work[160];
  double real, estimated;
} lowest = {.real = 0, .estimated = 1}, highest = {.real = 1, .estimated = 0};

double tick_time(const char *work, const Model *model, State *state, int64_t ticks) {
  Subject it = subject_of(model, state, model->scratch_size);
  it.ticks = ticks;
  struct Estimate now = {.real = best_time(run_ticks, &it) / (double)ticks,
                         .estimated = model->spec.world->cost(model, state, ticks) / (double)ticks};
  snprintf(now.work, sizeof now.work, "%s", work);
  lowest = now.real / now.estimated > lowest.real / lowest.estimated ? now : lowest;
  highest = now.estimated / now.real > highest.estimated / highest.real ? now : highest;
  free(it.copy);
  free(it.memory);
  return now.real;
}

static void report_estimates(void) {
  char work[256];
  snprintf(work, sizeof work, "the tick that most exceeds its estimate: %s", lowest.work);
  report_floor(work, lowest.real, "the estimate", lowest.estimated, NULL);
  snprintf(work, sizeof work, "the estimate that most exceeds its tick: %s", highest.work);
  report_floor(work, highest.estimated, "the tick", highest.real,
               "it is a mean over the map, and the track is clearer than the rest");
}

static void copy(void *argument) {
  const Subject *it = argument;
  memcpy(it->memory, it->state, it->size);
}

static void save(void *argument) {
  const Subject *it = argument;
  state_save(&it->model->layout, it->state, it->memory);
}

static void load(void *argument) {
  const Subject *it = argument;
  Error error;
  require(state_load(&it->model->layout, it->copy, it->memory, it->size, &error), error.message);
}

static void hash(void *argument) {
  Subject *it = argument;
  it->hash = state_hash(&it->model->layout, it->state);
}

void report_state(const char *name, const Model *model, State *state) {
  Subject it = subject_of(model, state, state_saved_size(&model->layout));
  double floor = best_time(copy, &it);
  double ours = best_time(save, &it);
  ours += best_time(load, &it);
  ours += best_time(hash, &it);
  char work[160];
  snprintf(work, sizeof work, "saving, loading and hashing %s, %zu bytes", name, it.size);
  report_floor(work, ours, "three memcpy", 3 * floor,
               "loading also checks every value's range, and each field costs 4 ns to begin");
  free(it.copy);
  free(it.memory);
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
