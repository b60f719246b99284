// group.step and group.reset: the calls that count as a step, and can be retried with at_step.
// Each checks everything, then moves the members, and then writes its reply.
#include "api/group_table.h"
#include "api/methods.h"
#include "api/session_call.h"
#include "codec/action.h"
#include "sessions/together.h"

#include <inttypes.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef enum { AUTORESET_NEXT_STEP, AUTORESET_SAME_STEP, AUTORESET_OFF } Autoreset;

// Whether a member is reset, instead of stepping.
typedef struct {
  bool is_due;
  int64_t seed; // negative to derive one
} MemberReset;

typedef struct {
  GroupCall base;
  bool is_step;
  Autoreset autoreset;
  int64_t last_step_after; // a step that passes this tick of an episode truncates it
  bool keep_weights;
  MemberReset *resets;
  SessionStep *steps;
  double cost;
  uint64_t fingerprint;

  GroupTable table;
  size_t reply_start; // in the result's writer
  GroupReply *reply;
} GroupStepCall;

static void clear_call(GroupCall *base) {
  GroupStepCall *call = (GroupStepCall *)base;
  group_table_clear(&call->table);
  group_reply_release(call->reply);
  free(call->resets);
  free(call->steps);
}

// The order of an object's members makes no difference, and nor does "at_step".
static uint64_t hash_value(const cJSON *value, uint64_t seed) {
  if (cJSON_IsString(value)) {
    return XXH3_64bits_withSeed(value->valuestring, strlen(value->valuestring), seed);
  }
  uint64_t hash = XXH3_64bits_withSeed(&value->valuedouble, sizeof(double), seed + value->type);
  const cJSON *item = NULL;
  cJSON_ArrayForEach (item, value) {
    if (!item->string) {
      hash = hash_value(item, hash);
    } else if (strcmp(item->string, "at_step") != 0) {
      hash += hash_value(item, XXH3_64bits_withSeed(item->string, strlen(item->string), seed));
    }
  }
  return hash;
}

static Work repeat_reply(GroupJob *job, TimeBudget *time_budget, Error *error) {
  (void)time_budget;
  JsonWriter *result = rpc_result(group_request(job)->call);
  const GroupReply *reply = ((GroupStepCall *)job)->reply;
  char *stored = NULL;
  if (reply) {
    json_raw(result, reply->text, reply->length);
  } else if (store_find_group_reply(job->all->disk.store, job->group->row.id, &stored, error)) {
    json_raw(result, stored, strlen(stored));
    free(stored);
  } else {
    return WORK_FAILED;
  }
  return WORK_DONE;
}

// Returns true, having taken over the job, unless the call is for the group's present step.
static bool answer_other_step(GroupStepCall *call) {
  GroupJob *job = &call->base.job;
  const Group *group = job->group;
  int64_t at_step = param_integer(group_request(job), "at_step", group->row.step);
  uint64_t seed = 2 * (uint64_t)at_step + call->is_step;
  call->fingerprint = hash_value(group_request(job)->params, seed) | 1; // 0 stands for no call
  if (at_step == group->row.step) {
    return false;
  }
  if (call->fingerprint == group->row.last_call) {
    call->reply = group->reply;
    if (call->reply) {
      call->reply->holders++;
    }
    group_job_compute(job, INFINITY, repeat_reply, group_job_succeed);
  } else {
    error_set(&job->error, ERROR_TICK_MISMATCH, "at_step",
              "the group is at step %" PRId64 ", not %" PRId64 "; resume from there",
              group->row.step, at_step);
    group_job_fail(job);
  }
  return true;
}

static bool reset_member(const GroupStepCall *call, size_t index, TimeBudget *time_budget,
                         Error *error) {
  Session *session = group_job_member(&call->base.job, index);
  int64_t seed = call->resets[index].seed;
  Command reset = {COMMAND_RESET, .keep_weights = call->keep_weights,
                   .seed =
                       seed < 0 ? episode_next_seed(session->simulation.state) : (uint64_t)seed};
  Applied applied;
  return session_apply(session, &reset, time_budget, NULL, &applied, error);
}

static bool is_truncated(const GroupStepCall *call, const Simulation *simulation) {
  return simulation->state->episode_tick > call->last_step_after;
}

static bool has_ended(const GroupStepCall *call, const Simulation *simulation) {
  return simulation->state->status != EPISODE_RUNNING || is_truncated(call, simulation);
}

// What follows a member's ticks, or takes their place.
static bool finish_member(GroupStepCall *call, size_t index, TimeBudget *time_budget,
                          Error *error) {
  const SessionStep *step = &call->steps[index];
  const Simulation *simulation = &step->session->simulation;
  if (call->resets[index].is_due && !reset_member(call, index, time_budget, error)) {
    return false;
  }
  if (call->is_step) {
    group_table_note_step(&call->table, index, step->reward, is_truncated(call, simulation),
                          time_budget);
    if (call->autoreset == AUTORESET_SAME_STEP && has_ended(call, simulation) &&
        !reset_member(call, index, time_budget, error)) {
      return false;
    }
  }
  group_table_note_observation(&call->table, index);
  time_budget->left -= group_table_row_cost(&call->table);
  return true;
}

static Work move_part(GroupJob *job, Part *part, TimeBudget *time_budget, Error *error) {
  GroupStepCall *call = (GroupStepCall *)job;
  while (part->next < part->end) {
    if (time_budget_is_spent(time_budget)) {
      return WORK_UNFINISHED;
    }
    SessionStep *step = &call->steps[part->next];
    bool succeeded = session_step_is_due(step)
                         ? session_steps_advance(step, part->end - part->next, time_budget, error)
                         : finish_member(call, part->next++, time_budget, error);
    if (!succeeded) {
      return WORK_FAILED;
    }
  }
  return WORK_DONE;
}

static Work write_reply(GroupJob *job, TimeBudget *time_budget, Error *error) {
  GroupStepCall *call = (GroupStepCall *)job;
  JsonWriter *result = rpc_result(group_request(job)->call);
  if (group_table_write(&call->table, result, time_budget) == WORK_UNFINISHED) {
    return WORK_UNFINISHED;
  }
  json_close_object(result);
  if (!result->failed) {
    call->reply = group_reply_copy(job->budget, result->text + call->reply_start,
                                   result->length - call->reply_start);
  }
  if (!call->reply) {
    (void)FAIL_NO_MEMORY(error);
    return WORK_FAILED;
  }
  return WORK_DONE;
}

static void count_step(GroupJob *job) {
  GroupStepCall *call = (GroupStepCall *)job;
  group_job_count_step(job, call->fingerprint, call->reply);
  call->reply = NULL;
  group_job_succeed(job);
}

static void begin_reply(GroupJob *job) {
  GroupStepCall *call = (GroupStepCall *)job;
  JsonWriter *result = rpc_result(group_request(job)->call);
  call->reply_start = result->length;
  json_open_object(result);
  json_integer(json_at(result, "step"), job->group->row.step + 1);
  group_job_compute(job, group_table_writing_cost(&call->table), write_reply, count_step);
}

static void move_members(GroupJob *job) {
  group_job_move(job, ((GroupStepCall *)job)->cost, move_part, begin_reply);
}

static Work check_size(GroupJob *job, TimeBudget *time_budget, Error *error) {
  (void)time_budget;
  return group_table_check_size(&((GroupStepCall *)job)->table, error) ? WORK_DONE : WORK_FAILED;
}

static bool prepare(GroupStepCall *call, bool (*plan)(GroupStepCall *call)) {
  GroupJob *job = &call->base.job;
  call->keep_weights = param_flag(group_request(job), "keep_weights");
  call->resets = malloc(job->count * sizeof *call->resets);
  call->steps = malloc(job->count * sizeof *call->steps);
  if (!call->resets || !call->steps) {
    return FAIL_NO_MEMORY(&job->error);
  }
  if (!group_table_start(&call->table, job, call->is_step, &job->error) || !plan(call)) {
    return false;
  }
  for (size_t i = 0; i < job->count; i++) {
    if (!session_check_storable(group_job_member(job, i), &job->error)) {
      return false;
    }
  }
  return true;
}

static void begin_call(GroupStepCall *call, bool (*plan)(GroupStepCall *call)) {
  GroupJob *job = &call->base.job;
  if (answer_other_step(call)) {
    return;
  }
  if (!prepare(call, plan)) {
    group_job_fail(job);
    return;
  }
  double check_cost = group_table_check_cost(&call->table);
  call->cost += check_cost + (double)job->count * group_table_row_cost(&call->table);
  group_job_compute(job, check_cost, check_size, move_members);
}

static bool refuse_action(size_t index, Error *error) {
  char field[32];
  snprintf(field, sizeof field, "actions[%zu]", index);
  return FAIL(error, ERROR_INVALID, field, "member %zu: %s", index, error->message);
}

static bool decode_actions(GroupStepCall *call, Space space, const cJSON *text) {
  GroupJob *job = &call->base.job;
  size_t size = 0;
  float *values = json_read_base64(text, &size);
  if (!values || size != job->count * space.size * sizeof *values) {
    free(values);
    return FAIL(&job->error, ERROR_INVALID, "actions",
                "actions must be the base64 of %zu little-endian float32 values",
                job->count * space.size);
  }
  for (size_t i = 0; i < job->count; i++) {
    for (size_t k = 0; k < space.size; k++) {
      call->steps[i].action.values[k] = values[i * space.size + k] + 0.0f; // no -0, as in JSON
    }
  }
  free(values);
  for (size_t i = 0; i < job->count; i++) {
    if (!action_check(space, &call->steps[i].action, &job->error)) {
      return refuse_action(i, &job->error);
    }
  }
  return true;
}

static bool read_actions(GroupStepCall *call) {
  GroupJob *job = &call->base.job;
  const Simulation *first = &group_job_member(job, 0)->simulation;
  Space space = simulation_action_space(first);
  const cJSON *given = json_member(group_request(job)->params, "actions");
  if (!action_check_presence(first, given, false, "actions", &job->error)) {
    return false;
  }
  if (cJSON_IsString(given)) {
    return decode_actions(call, space, given);
  }
  const cJSON *item = NULL;
  if (!group_call_read_list(job, "actions", &item)) {
    return false;
  }
  for (size_t i = 0; item && i < job->count; i++, item = item->next) {
    if (!action_read_json(space, item, &call->steps[i].action, &job->error)) {
      return refuse_action(i, &job->error);
    }
  }
  return true;
}

static Autoreset read_autoreset(const Request *request) {
  const char *word = param_text(request, "autoreset");
  if (!word || strcmp(word, "next_step") == 0) {
    return AUTORESET_NEXT_STEP;
  }
  return strcmp(word, "off") == 0 ? AUTORESET_OFF : AUTORESET_SAME_STEP;
}

static bool plan_step(GroupStepCall *call) {
  GroupJob *job = &call->base.job;
  int64_t ticks = param_integer(group_request(job), "ticks", 1);
  if (ticks * (int64_t)job->count > GROUP_STEP_TICKS_MAX) {
    return FAIL(&job->error, ERROR_LIMIT, "ticks",
                "one step runs at most %d ticks over all members, which is %zu for each member of "
                "this group",
                GROUP_STEP_TICKS_MAX, GROUP_STEP_TICKS_MAX / job->count);
  }
  call->autoreset = read_autoreset(group_request(job));
  int64_t most_steps = param_integer(group_request(job), "max_episode_steps", 0);
  call->last_step_after = most_steps ? (most_steps - 1) * ticks : INT64_MAX;
  for (size_t i = 0; i < job->count; i++) {
    Session *session = group_job_member(job, i);
    const Simulation *simulation = &session->simulation;
    bool ended = has_ended(call, simulation);
    if (ended && call->autoreset == AUTORESET_OFF) {
      return FAIL(&job->error, ERROR_EPISODE_ENDED, "",
                  "the episode of member %zu has ended; reset it with group.reset's mask", i);
    }
    call->resets[i] = (MemberReset){ended, .seed = -1};
    call->steps[i] = ended ? (SessionStep){session} : session_step_plan(session, ticks);
    call->cost += ended ? simulation_reset_cost(simulation) : call->steps[i].cost;
  }
  return read_actions(call);
}

static void begin_step(GroupJob *job) {
  ((GroupStepCall *)job)->is_step = true;
  begin_call((GroupStepCall *)job, plan_step);
}

static void step_group(const Request *request) {
  static const GroupCallKind kind = {sizeof(GroupStepCall), begin_step, clear_call};
  group_call_start(request, &kind);
}

static bool plan_reset(GroupStepCall *call) {
  GroupJob *job = &call->base.job;
  int64_t first_seed = param_integer(group_request(job), "seed", -1);
  const cJSON *seed = NULL;
  const cJSON *chosen = NULL;
  if (!group_call_read_list(job, "seeds", &seed) || !group_call_read_list(job, "mask", &chosen)) {
    return false;
  }
  if (seed && first_seed >= 0) {
    return FAIL(&job->error, ERROR_INVALID, "seeds", "give seed or seeds, not both");
  }
  for (size_t i = 0; i < job->count; i++) {
    call->steps[i] = (SessionStep){group_job_member(job, i)};
    MemberReset *reset = &call->resets[i];
    *reset = (MemberReset){!chosen || cJSON_IsTrue(chosen), .seed = -1};
    if (cJSON_IsNumber(seed)) {
      reset->seed = (int64_t)seed->valuedouble;
    } else if (first_seed >= 0) {
      reset->seed = (int64_t)member_seed((uint64_t)first_seed, i);
    }
    call->cost += reset->is_due ? simulation_reset_cost(&group_job_member(job, i)->simulation) : 0;
    seed = seed ? seed->next : NULL;
    chosen = chosen ? chosen->next : NULL;
  }
  return true;
}

static void begin_reset(GroupJob *job) {
  begin_call((GroupStepCall *)job, plan_reset);
}

static void reset_group(const Request *request) {
  static const GroupCallKind kind = {sizeof(GroupStepCall), begin_reset, clear_call};
  group_call_start(request, &kind);
}

const Method group_step_methods[] = {
    {"group.step", step_group},
    {"group.reset", reset_group},
    {0},
};
