// session.create and session.fork: the calls that make a session.
#include "api/methods.h"
#include "api/rule_lookup.h"
#include "api/session_call.h"
#include "api/session_reply.h"
#include "api/things.h"
#include "codec/identifier.h"
#include "sessions/fork.h"
#include "sessions/recording.h"

#include <inttypes.h>

typedef struct {
  SessionCall call;
  Session *child; // until it is established or abandoned
  const char *map_name;
  cJSON *params; // of a fork, with the text of any stored rule that they name
  Playback playback;
  Fork fork;
} CreateCall;

static void clear_create(SessionCall *call) {
  CreateCall *create = (CreateCall *)call;
  cJSON_Delete(create->params);
  playback_clear(&create->playback);
  replay_clear(&create->fork.replay);
  map_release(create->fork.map);
  if (create->child && create->child->residence == RESIDENCE_PENDING) {
    session_abandon(create->child);
  }
}

static bool create_child(CreateCall *create) {
  const Request *request = &create->call.request;
  const Client *client = request_client(request);
  NewSession wanted = {request->caller.user, param_text(request, "name"),
                       param_flag(request, "temporary"), client ? client->presence : NULL};
  create->child = sessions_create(request->api->sessions, &wanted, &create->call.job.error);
  return create->child != NULL;
}

static void reply(Job *job) {
  JsonWriter *result = result_of(job);
  json_open_object(result);
  write_episode_start(result, ((CreateCall *)job)->child);
  json_close_object(result);
  job_succeed(job);
}

static void establish(Job *job) {
  CreateCall *create = (CreateCall *)job;
  if (create->map_name) {
    create->child->row.map_name = strdup(create->map_name);
    if (!create->child->row.map_name) {
      (void)FAIL_NO_MEMORY(&job->error);
      job_fail(job);
      return;
    }
  }
  session_establish(create->child, job, reply);
}

static Work make_from_spec(Job *job, TimeBudget *time_budget) {
  const Request *request = request_of(job);
  Session *session = job->session;
  Error *error = &job->error;
  (void)time_budget;
  uint64_t seed = (uint64_t)param_integer(request, "seed", (int64_t)seed_draw());
  Simulation *simulation = &session->simulation;
  Recipe recipe = {0};
  bool started = request_read_recipe(request, &recipe, &((CreateCall *)job)->map_name, error) &&
                 simulation_start(simulation, session->models, &recipe, seed, error);
  recipe_clear(&recipe);
  if (!started) {
    return WORK_FAILED;
  }
  if (!simulation_give_network(simulation, json_member(request->params, "network"), error)) {
    return WORK_FAILED;
  }
  return journal_checkpoint(&session->journal, simulation, error) ? WORK_DONE : WORK_FAILED;
}

static Work make_from_recording(Job *job, TimeBudget *time_budget) {
  return playback_into_session(&((CreateCall *)job)->playback, job->session, time_budget,
                               &job->error);
}

static bool check_recording_alone(const cJSON *params, Error *error) {
  const cJSON *param = NULL;
  cJSON_ArrayForEach (param, params) {
    const char *name = param->string;
    if (strcmp(name, "recording") != 0 && strcmp(name, "name") != 0 &&
        strcmp(name, "temporary") != 0) {
      return FAIL(
          error, ERROR_INVALID, name,
          "%s cannot be given with a recording, which has its own; fork the session to change it",
          name);
    }
  }
  return true;
}

static void begin_create(Job *job) {
  const cJSON *params = request_of(job)->params;
  const cJSON *recording = json_member(params, "recording");
  Session *session = job->session;
  if (!recording) {
    job_compute(job, INFINITY, make_from_spec, establish);
  } else if (check_recording_alone(params, &job->error)) {
    ((CreateCall *)job)->playback = (Playback){recording, session->models, &session->journal};
    job_compute(job, INFINITY, make_from_recording, establish);
  } else {
    job_fail(job);
  }
}

static void create_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(CreateCall), begin_create, clear_create,
                                       .changes_nothing = true};
  CreateCall *create = (CreateCall *)session_call_prepare(request, &kind);
  if (!create) {
    return;
  }
  Job *job = &create->call.job;
  if (create_child(create)) {
    session_submit(create->child, job);
  } else {
    job->end(job, &job->error);
  }
}

static Work make_fork(Job *job, TimeBudget *time_budget) {
  CreateCall *create = (CreateCall *)job;
  Fork *fork = &create->fork;
  if (!create->params) {
    fork->request = create->params = request_params_with_rule(request_of(job), &job->error);
    if (!create->params) {
      return WORK_FAILED;
    }
  }
  if (fork->changes_map && !fork->map) {
    const World *world = fork->replay.history.map->world;
    fork->map = request_read_map(request_of(job), world, &create->map_name, &job->error);
    if (!fork->map) {
      return WORK_FAILED;
    }
  }
  return fork_continue(fork, time_budget, &job->error);
}

static Work make_fork_of_present(Job *job, TimeBudget *time_budget) {
  Fork *fork = &((CreateCall *)job)->fork;
  if (!job_take_simulation(job, &fork->replay.simulation)) {
    return WORK_FAILED;
  }
  return make_fork(job, time_budget);
}

static void start_forking(Job *job) {
  const Fork *fork = &((CreateCall *)job)->fork;
  // A copy counts in the same memory as its source, so another user's fork is replayed.
  if (fork->tick == fork->replay.history.end.tick && job->session->models == fork->child->models) {
    job_read(job, INFINITY, make_fork_of_present, establish);
  } else {
    job_compute_aside(job, make_fork, establish);
  }
}

// A temporary fork remembers that its past is short. A stored one could not say so later, so its
// caller must name a tick. A fork onto another map copies no past.
static bool check_past_is_whole(Job *job, const History *history) {
  const Request *request = request_of(job);
  bool is_allowed = param_flag(request, "temporary") || json_member(request->params, "tick") ||
                    json_member(request->params, "map");
  if (is_allowed || !journal_is_cut_short(&job->session->journal)) {
    return true;
  }
  return FAIL(&job->error, ERROR_LIMIT, "tick",
              "this temporary session has forgotten its ticks before %" PRId64
              ", because its owner was short of memory; give \"tick\" to fork it without them",
              history->first_tick);
}

static bool open_source(Job *job, Fork *fork) {
  History *history = &fork->replay.history;
  fork->tick = param_integer(request_of(job), "tick", job->session->simulation.at.tick);
  if (!session_call_open_history(job, history)) {
    return false;
  }
  if (!history_check_tick(history, "tick", fork->tick, &job->error)) {
    return false;
  }
  return check_past_is_whole(job, history);
}

static void begin_fork(Job *job) {
  CreateCall *create = (CreateCall *)job;
  Fork *fork = &create->fork;
  const Request *request = request_of(job);
  if (!open_source(job, fork) || !create_child(create)) {
    job_fail(job);
    return;
  }
  create->map_name = job->session->row.map_name;
  create->child->row.source = job->session->row.id;
  create->child->row.source_tick = fork->tick;
  fork->child = create->child;
  fork->request = request->params;
  fork->changes_map = json_member(request->params, "map") != NULL;
  fork->foreign = job->session->account != create->child->account;
  if (fork->child->temporary && !fork->changes_map) {
    journal_inherit_gap(&fork->child->journal, &job->session->journal);
  }
  if (fork_shares_past(fork)) {
    job_save(job, start_forking);
  } else {
    start_forking(job);
  }
}

static void fork_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(CreateCall), begin_fork, clear_create, .reads = true,
                                       .forks = true};
  session_call_start(request, &kind);
}

const Method session_create_methods[] = {
    {"session.create", create_session},
    {"session.fork", fork_session, ALLOW_SHARED},
    {0},
};
