// population.evaluate. It is three tasks, one after another:
//
//   read the request and make the model --> run the episodes, on every worker --> write the reply
#include "populations/population.h"
#include "api/methods.h"
#include "api/things.h"
#include "scheduler/split_task.h"

typedef struct {
  Request request;
  Task task;
  SplitTask episodes;
  Error error;
  SharedModel *shared;
  Population population;
} Evaluation;

static Scheduler *scheduler_of(const Evaluation *evaluation) {
  return evaluation->request.api->sessions->scheduler;
}

static void finish(Evaluation *evaluation, const Error *error) {
  population_clear(&evaluation->population);
  model_release(evaluation->shared);
  request_end(&evaluation->request, error);
  free(evaluation);
}

static bool is_task_wanted(Task *task, Error *error) {
  return request_check_wanted(&CONTAINER_OF(task, Evaluation, task)->request, error);
}

static void submit(Evaluation *evaluation, Work (*work)(Task *, TimeBudget *, Error *),
                   void (*done)(Task *, const Error *)) {
  evaluation->task = (Task){
      work,          done, PRIORITY_CALL, evaluation->request.caller.user, &evaluation->error,
      is_task_wanted};
  scheduler_submit(scheduler_of(evaluation), &evaluation->task);
}

static Work write_reply(Task *task, TimeBudget *time_budget, Error *error) {
  (void)error;
  Evaluation *evaluation = CONTAINER_OF(task, Evaluation, task);
  JsonWriter *result = rpc_result(evaluation->request.call);
  if (endings_write(&evaluation->population.endings, result, time_budget) == WORK_UNFINISHED) {
    return WORK_UNFINISHED;
  }
  json_close_object(result);
  json_close_object(result);
  return WORK_DONE;
}

static void after_reply(Task *task, const Error *error) {
  finish(CONTAINER_OF(task, Evaluation, task), error);
}

static Work run_cohort(SplitTask *split, Part *part, TimeBudget *time_budget, Error *error) {
  return population_advance(&CONTAINER_OF(split, Evaluation, episodes)->population, part->next,
                            time_budget, error);
}

static bool are_episodes_wanted(SplitTask *split, Error *error) {
  return request_check_wanted(&CONTAINER_OF(split, Evaluation, episodes)->request, error);
}

static void after_episodes(SplitTask *split, const Error *error) {
  Evaluation *evaluation = CONTAINER_OF(split, Evaluation, episodes);
  if (error) {
    finish(evaluation, error);
    return;
  }
  JsonWriter *result = rpc_result(evaluation->request.call);
  json_open_object(result);
  json_open_object(json_at(result, "fields"));
  submit(evaluation, write_reply, after_reply);
}

static Work read_request(Task *task, TimeBudget *time_budget, Error *error) {
  (void)time_budget;
  Evaluation *evaluation = CONTAINER_OF(task, Evaluation, task);
  const Request *request = &evaluation->request;
  Models *models = &request->account->models;
  const char *map_name = NULL;
  Recipe recipe = {0};
  if (!request_read_recipe(request, &recipe, &map_name, error)) {
    return WORK_FAILED;
  }
  evaluation->shared = models_get(models, &recipe, error);
  recipe_clear(&recipe);
  if (!evaluation->shared) {
    return WORK_FAILED;
  }
  size_t workers = scheduler_thread_count(scheduler_of(evaluation));
  RpcAttachment attachment = rpc_call_attachment(request->call);
  PopulationRequest given = {request->params, attachment.bytes, attachment.size};
  bool started = population_start(&evaluation->population, evaluation->shared->model, &given,
                                  workers, &models->budget, error);
  return started ? WORK_DONE : WORK_FAILED;
}

static void after_request(Task *task, const Error *error) {
  Evaluation *evaluation = CONTAINER_OF(task, Evaluation, task);
  if (error) {
    finish(evaluation, error);
    return;
  }
  // Below calls in priority, so that the user's own page stays quick while they evolve.
  evaluation->episodes = (SplitTask){run_cohort, after_episodes, PRIORITY_RUN,
                                     evaluation->request.caller.user, are_episodes_wanted};
  size_t cohorts = evaluation->population.cohort_count;
  split_task_start(&evaluation->episodes, scheduler_of(evaluation), (Part){0, cohorts}, cohorts);
}

static void evaluate_population(const Request *request) {
  Evaluation *evaluation = request_allocate(request, sizeof *evaluation);
  if (evaluation) {
    evaluation->request = *request;
    submit(evaluation, read_request, after_request);
  }
}

const Method population_methods[] = {
    {"population.evaluate", evaluate_population},
    {0},
};
