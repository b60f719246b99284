// experiment.results, trial and report.
#include "api/errand.h"
#include "api/experiment.h"
#include "api/methods.h"
#include "experiments/given_rows.h"
#include "experiments/results.h"

typedef struct {
  Errand errand;
  Reader *reader;
  bool is_running;
} Reading;

static void return_reader(Errand *errand) {
  readers_take_back(&errand->request.api->catalogue->readers, ((Reading *)errand)->reader);
}

static void start_reading(const Request *request, const ErrandKind *kind) {
  const Experiment *experiment = find_entry(request);
  Reading *reading = experiment ? (Reading *)errand_prepare(request, kind) : NULL;
  if (!reading) {
    return;
  }
  reading->is_running = experiment->runner != NULL;
  reading->reader = readers_lend(&request->api->catalogue->readers, experiment->folder);
  if (reading->reader) {
    errand_submit(&reading->errand);
  } else {
    free(reading);
    request_end(request, &(Error){ERROR_LIMIT, "", "out of memory"});
  }
}

// No index is near the cap, which keeps the largest number a client can send within an integer.
static int64_t param_index(const Request *request, const char *name) {
  return (int64_t)fmin(param_number(request, name, 0), 0x1p53);
}

static bool read_results(Errand *errand, Error *error) {
  const Request *request = &errand->request;
  const Reading *reading = (Reading *)errand;
  ResultsQuery query = {param_text(request, "after"), param_index(request, "condition"),
                        param_integer(request, "limit", 100), .is_running = reading->is_running};
  query.with_summary = json_member(request->params, "summary")
                           ? param_flag(request, "summary")
                           : !query.after && !json_member(request->params, "condition");
  return results_write(rpc_result(request->call), reading->reader, &query, error);
}

static void give_results(const Request *request) {
  static const ErrandKind kind = {sizeof(Reading), read_results, .clear = return_reader};
  start_reading(request, &kind);
}

static bool describe_trial(Errand *errand, Error *error) {
  const Request *request = &errand->request;
  return results_write_trial(rpc_result(request->call), ((Reading *)errand)->reader,
                             param_index(request, "condition"), param_index(request, "trial"),
                             error);
}

static void give_trial(const Request *request) {
  static const ErrandKind kind = {sizeof(Reading), describe_trial, .clear = return_reader};
  start_reading(request, &kind);
}

static bool make_report(Errand *errand, Error *error) {
  const Request *request = &errand->request;
  Plan *plan = plan_of_request(request, error);
  bool made = plan && given_rows_write_files(rpc_result(request->call), plan,
                                             json_member(request->params, "rows"),
                                             json_member(request->params, "summary"), error);
  plan_free(plan);
  return made;
}

static void give_report(const Request *request) {
  static const ErrandKind kind = {sizeof(Errand), make_report};
  errand_start(request, &kind);
}

const Method experiment_result_methods[] = {
    {"experiment.results", give_results, ALLOW_GUESTS},
    {"experiment.trial", give_trial, ALLOW_GUESTS},
    {"experiment.report", give_report},
    {0},
};
