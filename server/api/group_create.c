// group.create.
#include "api/group_table.h"
#include "api/methods.h"
#include "api/things.h"
#include "codec/identifier.h"
#include "sessions/recording.h"

// About what making a member costs, in nanoseconds.
static const double member_cost = 3000;

typedef struct {
  Playback playback;
  cJSON recording, map; // for a recording that leaves its map to the first
} Replica;

typedef struct {
  GroupCall call;
  SharedModel *model;
  const char *map_name;
  uint64_t seed;
  const cJSON **networks; // a member's may be NULL
  Replica *replicas;      // one a member, if they are made from recordings
  GroupTable table;
} GroupCreateCall;

static void clear_create(GroupCall *call) {
  GroupCreateCall *create = (GroupCreateCall *)call;
  group_table_clear(&create->table);
  model_release(create->model);
  free((void *)create->networks);
  for (size_t i = 0; create->replicas && i < call->job.count; i++) {
    playback_clear(&create->replicas[i].playback);
  }
  free(create->replicas);
}

static bool read_networks(GroupCreateCall *create) {
  GroupJob *job = &create->call.job;
  const cJSON *shared = json_member(group_request(job)->params, "network");
  const cJSON *own = NULL;
  create->networks = (const cJSON **)malloc(job->count * sizeof(cJSON *));
  if (!create->networks) {
    return FAIL_NO_MEMORY(&job->error);
  }
  if (!group_call_read_list(job, "networks", &own)) {
    return false;
  }
  if (own && shared) {
    return FAIL(&job->error, ERROR_INVALID, "networks", "give network or networks, not both");
  }
  for (size_t i = 0; i < job->count; i++) {
    create->networks[i] = own ? own : shared;
    own = own ? own->next : NULL;
  }
  return true;
}

static bool fill_member(GroupCreateCall *create, size_t index, TimeBudget *time_budget,
                        Error *error) {
  Session *session = group_job_member(&create->call.job, index);
  const cJSON *network = create->networks[index];
  if (!simulation_start_with(&session->simulation, model_hold(create->model),
                             member_seed(create->seed, index), error)) {
    return false;
  }
  time_budget->left -= member_cost + simulation_reset_cost(&session->simulation);
  if (!simulation_give_network(&session->simulation, network, error) ||
      !journal_checkpoint(&session->journal, &session->simulation, error)) {
    return false;
  }
  if (!create->map_name) {
    return true;
  }
  session->row.map_name = strdup(create->map_name);
  return session->row.map_name || FAIL_NO_MEMORY(error);
}

// The first member is made before the others, so that the model is made once, and a bad call is
// refused before much is done.
static Work make_first(GroupJob *job, TimeBudget *time_budget, Error *error) {
  GroupCreateCall *create = (GroupCreateCall *)job;
  const Request *request = group_request(job);
  Recipe recipe = {0};
  if (request_read_recipe(request, &recipe, &create->map_name, error)) {
    create->model = models_get(group_job_member(job, 0)->models, &recipe, error);
  }
  recipe_clear(&recipe);
  if (!create->model || !fill_member(create, 0, time_budget, error)) {
    return WORK_FAILED;
  }
  bool fits = group_table_start(&create->table, job, false, error) &&
              group_table_check_size(&create->table, error);
  return fits ? WORK_DONE : WORK_FAILED;
}

static Work make_member(GroupJob *job, size_t index, TimeBudget *time_budget, Error *error) {
  if (index > 0 && !fill_member((GroupCreateCall *)job, index, time_budget, error)) {
    return WORK_FAILED;
  }
  group_table_note_observation(&((GroupCreateCall *)job)->table, index);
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
  return group_table_write(&((GroupCreateCall *)job)->table, rpc_result(group_request(job)->call),
                           time_budget);
}

// Before the group is established, after which nothing may fail.
static void begin_reply(GroupJob *job) {
  GroupCreateCall *create = (GroupCreateCall *)job;
  JsonWriter *result = rpc_result(group_request(job)->call);
  json_open_object(result);
  json_integer(json_at(result, "seed"), (int64_t)create->seed);
  json_integer(json_at(result, "step"), 0);
  group_job_compute(job, group_table_writing_cost(&create->table), write_table, establish);
}

static void make_members(GroupJob *job) {
  double each = member_cost + simulation_reset_cost(&group_job_member(job, 0)->simulation);
  double cost = ((GroupCreateCall *)job)->networks[0] ? HUGE_VAL : each * (double)job->count;
  group_job_compute_each(job, cost, make_member, begin_reply);
}

// A group's calls and replies have one shape for all of its members.
static bool check_member(GroupJob *job, size_t index, Error *error) {
  const Model *model = group_job_member(job, index)->simulation.model;
  const Model *first = group_job_member(job, 0)->simulation.model;
  const char *world = param_text(group_request(job), "world");
  if (strcmp(model->spec.world->name, world) != 0) {
    return FAIL(error, ERROR_INVALID, "recordings", "recording %zu is not of the %.20s", index,
                world);
  }
  if (!have_same_controller(&model->spec, &first->spec) ||
      model->agent.interface.observation.size != first->agent.interface.observation.size ||
      model->agent.interface.action.size != first->agent.interface.action.size) {
    return FAIL(error, ERROR_INVALID, "recordings",
                "recording %zu differs from the first in its controller, or in the size of its "
                "observation or action",
                index);
  }
  return true;
}

static Work play_recording(GroupJob *job, size_t index, TimeBudget *time_budget, Error *error) {
  Playback *playback = &((GroupCreateCall *)job)->replicas[index].playback;
  Session *session = group_job_member(job, index);
  Work work = playback_into_session(playback, session, time_budget, error);
  if (work != WORK_DONE) {
    return work;
  }
  return check_member(job, index, error) ? WORK_DONE : WORK_FAILED;
}

static Work play_first(GroupJob *job, TimeBudget *time_budget, Error *error) {
  GroupTable *table = &((GroupCreateCall *)job)->table;
  Work work = play_recording(job, 0, time_budget, error);
  if (work != WORK_DONE) {
    return work;
  }
  ((GroupCreateCall *)job)->seed = (uint64_t)group_job_member(job, 0)->simulation.state->seed;
  bool fits = group_table_start(table, job, false, error) && group_table_check_size(table, error);
  return fits ? WORK_DONE : WORK_FAILED;
}

static Work play_member(GroupJob *job, size_t index, TimeBudget *time_budget, Error *error) {
  Work work = index > 0 ? play_recording(job, index, time_budget, error) : WORK_DONE;
  if (work == WORK_DONE) {
    group_table_note_observation(&((GroupCreateCall *)job)->table, index);
  }
  return work;
}

static void play_members(GroupJob *job) {
  group_job_compute_each(job, HUGE_VAL, play_member, begin_reply);
}

static bool read_recordings(GroupCreateCall *create) {
  static const char *const not_with_them[] = {"controller", "map",     "params",  "schedule",
                                              "seed",       "network", "networks"};
  GroupJob *job = &create->call.job;
  for (size_t i = 0; i < sizeof not_with_them / sizeof *not_with_them; i++) {
    if (json_member(group_request(job)->params, not_with_them[i])) {
      return FAIL(&job->error, ERROR_INVALID, not_with_them[i],
                  "%s cannot be given with recordings, because each recording has its own",
                  not_with_them[i]);
    }
  }
  const cJSON *recording = NULL;
  if (!group_call_read_list(job, "recordings", &recording)) {
    return false;
  }
  create->replicas = calloc(job->count, sizeof *create->replicas);
  if (!create->replicas) {
    return FAIL_NO_MEMORY(&job->error);
  }
  const cJSON *first_map = json_member(recording, "map");
  for (size_t i = 0; i < job->count; i++, recording = recording->next) {
    Session *session = group_job_member(job, i);
    Replica *replica = &create->replicas[i];
    replica->recording = *recording;
    if (first_map && !json_member(recording, "map")) {
      replica->map = *first_map;
      replica->map.next = recording->child;
      replica->recording.child = &replica->map;
    }
    replica->playback = (Playback){&replica->recording, session->models, &session->journal};
  }
  return true;
}

static void begin_from_recordings(GroupJob *job) {
  if (read_recordings((GroupCreateCall *)job)) {
    group_job_compute(job, INFINITY, play_first, play_members);
  } else {
    group_job_fail(job);
  }
}

static void begin_create(GroupJob *job) {
  if (json_member(group_request(job)->params, "recordings")) {
    begin_from_recordings(job);
    return;
  }
  GroupCreateCall *create = (GroupCreateCall *)job;
  create->seed = (uint64_t)param_integer(group_request(job), "seed", (int64_t)seed_draw());
  if (read_networks(create)) {
    group_job_compute(job, INFINITY, make_first, make_members);
  } else {
    group_job_fail(job);
  }
}

static void create_group(const Request *request) {
  static const GroupCallKind kind = {sizeof(GroupCreateCall), begin_create, clear_create};
  GroupCall *call = group_call_prepare(request, &kind);
  if (call) {
    NewSession wanted = {request->caller.user, param_text(request, "name"),
                         param_flag(request, "temporary"), request_client(request)->presence};
    group_job_create(request->api->sessions, &wanted, (size_t)param_integer(request, "count", 1),
                     &call->job);
  }
}

const Method group_create_methods[] = {{"group.create", create_group}, {0}};
