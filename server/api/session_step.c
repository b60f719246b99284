// session.step and session.reset: the calls that take ticks, and can be retried with at_tick.
#include "api/methods.h"
#include "api/session_call.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include "api/session_reply.h"
#include <xxhash.h>

typedef struct {
  SessionCall base;
  Command command;
  int64_t until;
  double reward;
  uint64_t fingerprint;
} StepCall;

// `how_far` and `how` are a step's ticks and action, or a reset's seed and keep_weights.
static uint64_t fingerprint(CommandKind kind, int64_t tick, int64_t how_far, double how) {
  struct {
    int64_t kind, tick, how_far;
    double how;
  } call = {kind, tick, how_far, how};
  return XXH3_64bits(&call, sizeof call) | 1; // 0 stands for no call
}

// A call at the session's tick is made. A retry of the last call is answered again without moving
// the session. Any other call is refused.
static bool prepare(StepCall *call, int64_t how_far, double how, const char *const *own) {
  Job *job = &call->base.job;
  Session *session = job->session;
  int64_t tick = session->simulation.at.tick;
  int64_t at_tick = param_integer(request_of(job), "at_tick", tick);
  if (json_member(request_of(job)->params, "fields") && !session_call_choose_fields(job, own)) {
    return false;
  }
  call->fingerprint = fingerprint(call->command.kind, at_tick, how_far, how);
  if (at_tick == tick) {
    call->until = tick + call->command.ticks;
    if (!session_check_storable(session, &job->error)) {
      return false;
    }
    return call->command.kind == COMMAND_RESET ||
           simulation_check_live(&session->simulation, &job->error);
  }
  JournalHead head = journal_head(&session->journal);
  call->until = tick;
  call->reward = head.last_reward;
  if (head.last_call == call->fingerprint) {
    return true;
  }
  return FAIL(&job->error, ERROR_TICK_MISMATCH, "at_tick",
              "the session is at tick %" PRId64 ", not %" PRId64 "; resume from there", tick,
              at_tick);
}

static void compute(StepCall *call, double cost, JobWork *work) {
  Job *job = &call->base.job;
  const FieldList *fields = call->base.fields;
  job_compute(job, cost + (fields ? fields_cost(fields, &job->session->simulation) : 0), work,
              job_succeed);
}

static Work finish_reply(StepCall *call) {
  Job *job = &call->base.job;
  if (call->base.fields) {
    fields_write(result_of(job), call->base.fields, &job->session->simulation);
  }
  json_close_object(result_of(job));
  journal_note_call(&job->session->journal, call->fingerprint, call->reward);
  return WORK_DONE;
}

static Work take_step(Job *job, TimeBudget *time_budget) {
  StepCall *call = (StepCall *)job;
  Work work = session_advance(job->session, call->command.action, call->until, time_budget,
                              &call->reward, &job->error);
  if (work != WORK_DONE) {
    call->base.cut_short = job->session->simulation.at.tick > call->until - call->command.ticks;
    return work;
  }
  const Simulation *simulation = &job->session->simulation;
  JsonWriter *result = result_of(job);
  json_open_object(result);
  json_integer(json_at(result, "tick"), simulation->at.tick);
  observation_write(result, simulation);
  json_float(json_at(result, "reward"), (float)call->reward);
  json_boolean(json_at(result, "terminated"), simulation->state->status == EPISODE_TERMINATED);
  json_boolean(json_at(result, "truncated"), simulation->state->status == EPISODE_TRUNCATED);
  return finish_reply(call);
}

// One number that tells an action from others. For an action of one value it is that value, as in
// the fingerprints that are stored.
static double action_summary(const Action *action) {
  for (size_t i = 1; i < ACTION_MAX; i++) {
    if (action->values[i] != 0) {
      return (double)(XXH3_64bits(action, sizeof *action) >> 11);
    }
  }
  return (double)action->values[0];
}

static void begin_step(Job *job) {
  static const char *const own[] = {"tick", "observation", "reward", "terminated", "truncated", 0};
  StepCall *call = (StepCall *)job;
  Command *step = &call->command;
  *step = (Command){COMMAND_STEP, param_integer(request_of(job), "ticks", 1)};
  if (session_call_read_action(job, false, &step->action) &&
      prepare(call, step->ticks, action_summary(&step->action), own)) {
    compute(call, session_cost(job->session, step->ticks), take_step);
  } else {
    job_fail(job);
  }
}

static void step_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(StepCall), begin_step, .takes_ticks = true};
  session_call_start(request, &kind);
}

static Work start_episode(Job *job, TimeBudget *time_budget) {
  StepCall *call = (StepCall *)job;
  Applied applied;
  if (job->session->simulation.at.tick < call->until &&
      !session_apply(job->session, &call->command, time_budget, NULL, &applied, &job->error)) {
    return WORK_FAILED;
  }
  json_open_object(result_of(job));
  write_episode_start(result_of(job), job->session);
  return finish_reply(call);
}

static void begin_reset(Job *job) {
  static const char *const own[] = {"tick", "observation", "seed", NULL};
  StepCall *call = (StepCall *)job;
  const Simulation *simulation = &job->session->simulation;
  int64_t seed = param_integer(request_of(job), "seed", -1);
  call->command = (Command){
      COMMAND_RESET,
      .ticks = 1,
      .seed = seed < 0 ? episode_next_seed(simulation->state) : (uint64_t)seed,
      .keep_weights = param_flag(request_of(job), "keep_weights"),
  };
  if (prepare(call, seed, call->command.keep_weights, own)) {
    compute(call, simulation_reset_cost(simulation), start_episode);
  } else {
    job_fail(job);
  }
}

static void reset_session(const Request *request) {
  static const SessionCallKind kind = {sizeof(StepCall), begin_reset};
  session_call_start(request, &kind);
}

const Method session_step_methods[] = {
    {"session.step", step_session},
    {"session.reset", reset_session},
    {0},
};
