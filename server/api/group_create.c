// group.create.
#include "api/group_table.h"
#include "api/methods.h"
#include "api/things.h"
#include "codec/identifier.h"

// About what making a member costs, in nanoseconds.
static const double member_cost = 3000;

typedef struct {
  GroupCall call;
  SharedModel *model;
  const char *map_name;
  uint64_t seed;
  const cJSON **networks; // a member's may be NULL
  GroupTable table;
} Making;

static void clear_making(GroupCall *call) {
  Making *making = (Making *)call;
  group_table_clear(&making->table);
  model_release(making->model);
  free((void *)making->networks);
}

static bool read_networks(Making *making) {
  GroupJob *job = &making->call.job;
  const cJSON *shared = json_member(group_request(job)->params, "network");
  const cJSON *own = NULL;
  if (!(making->networks = (const cJSON **)malloc(job->count * sizeof(cJSON *)))) {
    return FAIL_NO_MEMORY(&job->error);
  }
  if (!group_call_read_list(job, "networks", &own)) {
    return false;
  }
  if (own && shared) {
    return FAIL(&job->error, ERROR_INVALID, "networks", "give network or networks, not both");
  }
  for (size_t i = 0; i < job->count; i++) {
    making->networks[i] = own ? own : shared;
    own = own ? own->next : NULL;
  }
  return true;
}

static bool fill_member(Making *making, size_t index, TimeBudget *time_budget, Error *error) {
  Session *session = group_job_member(&making->call.job, index);
  const cJSON *network = making->networks[index];
  if (!simulation_start_with(&session->simulation, model_hold(making->model),
                             member_seed(making->seed, index), error)) {
    return false;
  }
  time_budget->left -= member_cost + simulation_reset_cost(&session->simulation);
  return simulation_give_network(&session->simulation, network, error) &&
         journal_checkpoint(&session->journal, &session->simulation, error) &&
         (!making->map_name || (session->row.map_name = strdup(making->map_name)) ||
          FAIL_NO_MEMORY(error));
}

// Alone, so that the model is made once, and a bad call is refused before much is done.
static Work make_first(GroupJob *job, TimeBudget *time_budget, Error *error) {
  Making *making = (Making *)job;
  const Request *request = group_request(job);
  Recipe recipe = {0};
  bool made = request_read_recipe(request, &recipe, &making->map_name, error) &&
              (making->model = models_get(group_job_member(job, 0)->models, &recipe, error)) &&
              fill_member(making, 0, time_budget, error) &&
              group_table_start(&making->table, job, false, error) &&
              group_table_check_size(&making->table, error);
  recipe_clear(&recipe);
  return made ? WORK_DONE : WORK_FAILED;
}

static Work make_member(GroupJob *job, size_t index, TimeBudget *time_budget, Error *error) {
  if (index > 0 && !fill_member((Making *)job, index, time_budget, error)) {
    return WORK_FAILED;
  }
  group_table_note_observation(&((Making *)job)->table, index);
  return WORK_DONE;
}

static void finish_reply(GroupJob *job) {
  JsonWriter *result = rpc_result(group_request(job)->call);
  write_group_ids(result, job->group);
  json_close_object(result);
  group_job_succeed(job);
}

static void establish(GroupJob *job) {
  if (request_client(group_request(job))) {
    group_job_establish(job, finish_reply);
  } else {
    error_set(&job->error, ERROR_UNAVAILABLE, "", "the caller has gone");
    group_job_fail(job);
  }
}

static Work write_table(GroupJob *job, TimeBudget *time_budget, Error *error) {
  (void)error;
  return group_table_write(&((Making *)job)->table, rpc_result(group_request(job)->call),
                           time_budget);
}

// Before the group is established, after which nothing may fail.
static void begin_reply(GroupJob *job) {
  Making *making = (Making *)job;
  JsonWriter *result = rpc_result(group_request(job)->call);
  json_open_object(result);
  json_integer(json_at(result, "seed"), (int64_t)making->seed);
  json_integer(json_at(result, "step"), 0);
  group_job_compute(job, group_table_writing_cost(&making->table), write_table, establish);
}

static void make_members(GroupJob *job) {
  double each = member_cost + simulation_reset_cost(&group_job_member(job, 0)->simulation);
  double cost = ((Making *)job)->networks[0] ? HUGE_VAL : each * (double)job->count;
  group_job_compute_each(job, cost, make_member, begin_reply);
}

static void begin_create(GroupJob *job) {
  Making *making = (Making *)job;
  making->seed = (uint64_t)param_integer(group_request(job), "seed", (int64_t)seed_draw());
  if (read_networks(making)) {
    group_job_compute(job, INFINITY, make_first, make_members);
  } else {
    group_job_fail(job);
  }
}

static void create_group(const Request *request) {
  static const GroupCallKind kind = {sizeof(Making), begin_create, clear_making};
  GroupCall *call = group_call_prepare(request, &kind);
  if (call) {
    NewSession wanted = {request->caller.user, param_text(request, "name"),
                         param_flag(request, "temporary"), request_client(request)->presence};
    group_job_create(request->api->sessions, &wanted, (size_t)param_integer(request, "count", 1),
                     &call->job);
  }
}

const Method group_create_methods[] = {{"group.create", create_group}, {0}};
