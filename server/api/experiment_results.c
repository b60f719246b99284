// experiment.results, trial and report.
#include "api/call_task.h"
#include "api/experiment.h"
#include "api/methods.h"
#include "experiments/given_rows.h"
#include "experiments/results.h"

typedef struct {
  CallTask task;
  ResultsReader *reader;
  bool is_running, is_finished;
} Reading;

static void return_reader(CallTask *task) {
  readers_take_back(&task->request.api->catalogue->readers, ((Reading *)task)->reader);
}

static void start_reading(const Request *request, const CallTaskKind *kind) {
  const Experiment *experiment = find_entry(request);
  Reading *reading = experiment ? (Reading *)call_task_prepare(request, kind) : NULL;
  if (!reading) {
    return;
  }
  reading->is_running = experiment->runner || experiment->entry.state == EXPERIMENT_RUNNING;
  reading->is_finished = experiment->entry.state == EXPERIMENT_FINISHED;
  reading->reader = readers_lend(&request->api->catalogue->readers, experiment->folder);
  if (reading->reader) {
    call_task_submit(&reading->task);
  } else {
    free(reading);
    request_end(request, &(Error){ERROR_LIMIT, "", "out of memory"});
  }
}

// A client can send a number that no integer holds. The cap is far above any real index.
static int64_t param_index(const Request *request, const char *name) {
  return (int64_t)fmin(param_number(request, name, 0), 0x1p53);
}

static bool read_results(CallTask *task, Error *error) {
  const Request *request = &task->request;
  const Reading *reading = (Reading *)task;
  ResultsQuery query = {param_text(request, "after"), param_index(request, "condition"),
                        param_integer(request, "limit", 100), .is_running = reading->is_running,
                        .is_finished = reading->is_finished};
  query.with_summary = json_member(request->params, "summary")
                           ? param_flag(request, "summary")
                           : !query.after && !json_member(request->params, "condition");
  return results_write(rpc_result(request->call), reading->reader, &query, error);
}

static void give_results(const Request *request) {
  static const CallTaskKind kind = {sizeof(Reading), read_results, .clear = return_reader};
  start_reading(request, &kind);
}

static bool describe_trial(CallTask *task, Error *error) {
  const Request *request = &task->request;
  return results_write_trial(rpc_result(request->call), ((Reading *)task)->reader,
                             param_index(request, "condition"), param_index(request, "trial"),
                             error);
}

static void give_trial(const Request *request) {
  static const CallTaskKind kind = {sizeof(Reading), describe_trial, .clear = return_reader};
  start_reading(request, &kind);
}

static bool make_report(CallTask *task, Error *error) {
  const Request *request = &task->request;
  Plan *plan = plan_of_request(request, error);
  bool made = plan && given_rows_write_files(rpc_result(request->call), plan,
                                             json_member(request->params, "rows"),
                                             json_member(request->params, "summary"), error);
  plan_free(plan);
  return made;
}

static void give_report(const Request *request) {
  static const CallTaskKind kind = {sizeof(CallTask), make_report};
  call_task_start(request, &kind);
}

const Method experiment_result_methods[] = {
    {"experiment.results", give_results, ALLOW_GUESTS},
    {"experiment.trial", give_trial, ALLOW_GUESTS},
    {"experiment.report", give_report},
    {0},
};
