#include "cli/progress.h"

#include "cli/arguments.h"
#include "scheduler/resources.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, TERMINAL_MS = 100, LOG_MS = 10000 };

static const int stop_signals[] = {SIGINT, SIGTERM};
enum { SIGNAL_COUNT = sizeof stop_signals / sizeof *stop_signals };

typedef struct {
  const char *label;
  bool has_sequel;
  bool on_terminal; // else a log, which gets a line now and then
  Scheduler *scheduler;
  Runner *runner;
  uv_timer_t timer;
  uv_signal_t signals[SIGNAL_COUNT];
  RunProgress progress;
  uint64_t began;
  double began_at; // the fraction that an earlier run had done
  int status;
} Watch;

static void draw(const Watch *watch) {
  RunProgress progress = watch->progress;
  char bar[BAR_WIDTH + 1] = "";
  for (int i = 0; i < BAR_WIDTH; i++) {
    bar[i] = i < (int)(progress.fraction * BAR_WIDTH) ? '#' : '-';
  }
  double seconds = (double)(uv_hrtime() - watch->began) / 1e9;
  double gained = progress.fraction - watch->began_at;
  bool finished = progress.done == progress.total;
  char time[40] = "";
  if (finished || gained > 0) {
    int64_t shown = (int64_t)(finished ? seconds : seconds * (1 - progress.fraction) / gained + 1);
    snprintf(time, sizeof time, " %s %" PRId64 ":%02" PRId64, finished ? "in" : "left", shown / 60,
             shown % 60);
  }
  fprintf(stderr, "%s%-18.18s [%s] %3d%% %" PRId64 "/%" PRId64 "%s%s",
          watch->on_terminal ? "\r" : "", watch->label, bar, (int)(progress.fraction * 100),
          progress.done, progress.total, time, watch->on_terminal ? "\033[K" : "\n");
}

static void on_timer(uv_timer_t *timer) {
  draw(timer->data);
}

// A second signal of the kind ends the process at once.
static void on_signal(uv_signal_t *handle, int number) {
  Watch *watch = handle->data;
  watch->status = 128 + number;
  runner_stop(watch->runner);
}

static void on_progress(void *context, RunProgress progress) {
  Watch *watch = context;
  watch->progress = progress;
  if (watch->began) {
    return;
  }
  watch->began = uv_hrtime();
  watch->began_at = progress.fraction;
  if (progress.done) {
    fprintf(stderr, "Resuming after %" PRId64 " of %" PRId64 " trials.\n", progress.done,
            progress.total);
  }
  uint64_t period = watch->on_terminal ? TERMINAL_MS : LOG_MS;
  uv_timer_start(&watch->timer, on_timer, period, period);
}

static void on_ended(void *context, bool finished, const Error *error) {
  Watch *watch = context;
  if (watch->began) {
    draw(watch);
    fputs(watch->on_terminal ? "\n" : "", stderr);
  }
  if (error) {
    watch->status = report_failure(error);
  } else if (finished && !(watch->status && watch->has_sequel)) {
    watch->status = EXIT_SUCCESS;
  } else {
    fputs("Stopped. To resume, give the same command, without --overwrite.\n", stderr);
  }
  uv_close((uv_handle_t *)&watch->timer, NULL);
  for (size_t i = 0; i < SIGNAL_COUNT; i++) {
    uv_close((uv_handle_t *)&watch->signals[i], NULL);
  }
  scheduler_stop(watch->scheduler);
}

int progress_run(const Plan *plan, RunOptions options, const char *label, bool has_sequel) {
  Error error = {.message = "out of memory, or too many open files"};
  uv_loop_t loop;
  if (uv_loop_init(&loop) != 0) {
    return report_failure(&error);
  }
  Watch watch = {label, has_sequel, isatty(STDERR_FILENO),
                 scheduler_start(&loop, options.threads, &error)};
  options.context = &watch;
  options.progressed = on_progress;
  options.ended = on_ended;
  if (watch.scheduler) {
    uv_timer_init(&loop, &watch.timer);
    watch.timer.data = &watch;
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
      uv_signal_init(&loop, &watch.signals[i]);
      watch.signals[i].data = &watch;
      uv_signal_start_oneshot(&watch.signals[i], on_signal, stop_signals[i]);
    }
    watch.runner = runner_start(watch.scheduler, plan, options, &error);
    if (!watch.runner) {
      on_ended(&watch, false, &error);
    }
  } else {
    watch.status = report_failure(&error);
  }
  uv_run(&loop, UV_RUN_DEFAULT);
  uv_loop_close(&loop);
  return watch.status;
}

size_t argument_threads(const char *text) {
  return (size_t)argument_integer("--threads", text, 1, 1024, usable_cores());
}
