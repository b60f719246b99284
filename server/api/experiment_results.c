// experiment.results, trial and report.
#include "api/errand.h"
#include "api/experiment.h"
#include "api/methods.h"
#include "codec/identifier.h"
#include "experiments/results.h"

typedef struct {
  Errand errand;
  ResultsQuery query;
} ResultsErrand;

static Path folder_of(const Request *request) {
  uint64_t id = 0;
  hex_read(param_text(request, "experiment"), &id);
  return catalogue_folder_of(request->api->catalogue, (int64_t)id);
}

// No index is near the cap, which keeps the largest number a client can send within an integer.
static int64_t param_index(const Request *request, const char *name) {
  return (int64_t)fmin(param_number(request, name, 0), 0x1p53);
}

static bool read_results(Errand *errand, Error *error) {
  const Request *request = &errand->request;
  ResultsQuery *query = &((ResultsErrand *)errand)->query;
  *query = (ResultsQuery){param_text(request, "after"), param_index(request, "condition"),
                          param_integer(request, "limit", 100)};
  query->with_summary = json_member(request->params, "summary")
                            ? param_flag(request, "summary")
                            : !query->after && !json_member(request->params, "condition");
  Path folder = folder_of(request);
  json_open_object(rpc_result(request->call));
  return results_write_members(rpc_result(request->call), folder.text, query, error);
}

// The run may have gone on, or ended, since its folder was read.
static void add_next(Errand *errand) {
  const ResultsQuery *query = &((ResultsErrand *)errand)->query;
  const Experiment *experiment = experiment_named(&errand->request);
  int64_t rows = query->rows_on_disk;
  if (experiment && experiment->entry.state != EXPERIMENT_FAILED) {
    rows = experiment->runner ? query->rows_in_all : experiment->entry.progress.done;
  }
  CursorText next = cursor_text(query->next);
  bool has_more = query->next.row < rows && query->next.row < query->rows_in_all;
  JsonWriter *result = rpc_result(errand->request.call);
  json_string(json_at(result, "next"), has_more ? next.text : NULL);
  json_close_object(result);
}

static void give_results(const Request *request) {
  static const ErrandKind kind = {sizeof(ResultsErrand), read_results, .reply = add_next};
  if (find_entry(request)) {
    errand_start(request, &kind);
  }
}

static bool describe_trial(Errand *errand, Error *error) {
  const Request *request = &errand->request;
  Path folder = folder_of(request);
  return results_write_trial(rpc_result(request->call), folder.text,
                             param_index(request, "condition"), param_index(request, "trial"),
                             error);
}

static void give_trial(const Request *request) {
  static const ErrandKind kind = {sizeof(Errand), describe_trial};
  if (find_entry(request)) {
    errand_start(request, &kind);
  }
}

static bool make_report(Errand *errand, Error *error) {
  const Request *request = &errand->request;
  Plan *plan = plan_of_request(request, error);
  bool made = plan && results_write_files(rpc_result(request->call), plan,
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
