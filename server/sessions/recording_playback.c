#include "codec/fault.h"
#include "codec/identifier.h"
#include "sessions/recording.h"
#include "sessions/session.h"
#include "json/reader.h"
#include "json/schema.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

_Static_assert(ACTION_MAX == 4, "recording.schema.json bounds a step's values");

extern const char recording_schema[];
extern const size_t recording_schema_size;

static int64_t integer_at(const cJSON *object, const char *key) {
  return (int64_t)json_member(object, key)->valuedouble;
}

static bool check_version(const cJSON *recording, const char *key, int ours, Error *error) {
  const cJSON *theirs = json_member(recording, key);
  if (!cJSON_IsNumber(theirs) || theirs->valuedouble == ours) {
    return true;
  }
  return FAIL(error, ERROR_VERSION_MISMATCH, "recording",
              "the recording's %s is %g, and this hebbd replays %d", key, theirs->valuedouble,
              ours);
}

static bool check_shape(const cJSON *recording, Error *error) {
  JsonFault fault;
  cJSON *document = json_parse(recording_schema, recording_schema_size, &fault);
  JsonSchema *schema = document ? json_schema_compile(document, document) : NULL;
  bool is_valid = true;
  if (!schema) {
    is_valid = FAIL_NO_MEMORY(error);
  } else if (!json_schema_check(schema, recording, "recording", &fault)) {
    is_valid = error_from_fault(error, &fault);
  }
  json_schema_free(schema);
  cJSON_Delete(document);
  return is_valid;
}

static bool load_state(Simulation *simulation, const cJSON *state, Error *error) {
  size_t size = 0;
  uint8_t *bytes = json_read_base64(state, &size);
  bool loaded = bytes ? simulation_load(simulation, bytes, size, error)
                      : FAIL(error, ERROR_INVALID, "", "its state is not base64");
  free(bytes);
  return loaded;
}

static bool start_simulation(Playback *playback, const cJSON *start, Error *error) {
  Simulation *simulation = &playback->simulation;
  Map *map = map_read_json(json_member(playback->recording, "map"), "map", error);
  if (!map) {
    return false;
  }
  uint64_t seed = (uint64_t)integer_at(start, "seed");
  Recipe recipe = {0};
  bool started = recipe_read_stored(&recipe, start, NULL, map, error) &&
                 simulation_start(simulation, playback->models, &recipe, seed, error);
  recipe_clear(&recipe);
  map_release(map);
  if (!started) {
    return false;
  }
  const cJSON *state = json_member(start, "state");
  if (state && !load_state(simulation, state, error)) {
    return false;
  }
  simulation->at.tick = playback->first_tick = integer_at(start, "tick");
  simulation->episode = integer_at(start, "episode");
  return true;
}

static bool begin(Playback *playback, Error *error) {
  const cJSON *recording = playback->recording;
  if (!check_version(recording, "version", RECORDING_VERSION, error) ||
      !check_version(recording, "simulation_version", SIMULATION_VERSION, error)) {
    return false;
  }
  if (!check_shape(recording, error)) {
    return false;
  }
  if (!start_simulation(playback, json_member(recording, "start"), error)) {
    return FAIL(error, error->kind, "recording", "the recording cannot start: %s", error->message);
  }
  playback->next_command = json_member(recording, "commands")->child;
  playback->next_hash = json_member(recording, "hashes")->child;
  playback->agreed_tick = -1;
  return !playback->record || journal_checkpoint(playback->record, &playback->simulation, error);
}

static bool differs(const Playback *playback, const char *how, Error *error) {
  int64_t tick = playback->simulation.at.tick;
  char since[64] = "";
  if (playback->agreed_tick >= 0 && playback->agreed_tick < tick - 1) {
    snprintf(since, sizeof since, " (the hash before, at tick %" PRId64 ", agrees)",
             playback->agreed_tick);
  }
  return FAIL(error, ERROR_INVALID, "recording",
              "the recording first differs at tick %" PRId64 "%s: %s", tick, since, how);
}

static bool check_hash(Playback *playback, Error *error) {
  const char *recorded = json_member(playback->next_hash, "hash")->valuestring;
  Hex replayed = hex_of(simulation_hash(&playback->simulation));
  if (strcmp(recorded, replayed.text) != 0) {
    char how[96];
    snprintf(how, sizeof how, "it has the hash %.16s, and its replay %s", recorded, replayed.text);
    return differs(playback, how, error);
  }
  playback->agreed_tick = playback->simulation.at.tick;
  playback->next_hash = playback->next_hash->next;
  return true;
}

// history_had_controller relies on a checkpoint of each controller.
static bool apply_and_record(Playback *playback, const Command *command, TimeBudget *time_budget,
                             Applied *applied, Error *error) {
  Simulation *simulation = &playback->simulation;
  Journal *record = playback->record;
  const Controller *before = simulation->model->spec.controller;
  if (!journal_apply(record, simulation, command, time_budget, NULL, applied, error)) {
    return false;
  }
  bool has_checkpoint_here = record->replay_cost == 0;
  if (simulation->model->spec.controller == before || has_checkpoint_here) {
    return true;
  }
  return journal_checkpoint(record, simulation, error);
}

static bool apply(Playback *playback, const Command *command, TimeBudget *time_budget,
                  Applied *applied, Error *error) {
  Simulation *simulation = &playback->simulation;
  bool done = playback->record
                  ? apply_and_record(playback, command, time_budget, applied, error)
                  : simulation_apply(simulation, command, time_budget, NULL, applied, error);
  if (done || error->kind == ERROR_LIMIT) {
    return done;
  }
  return differs(playback, error->message, error);
}

static bool play_step(Playback *playback, int64_t until, TimeBudget *time_budget, Error *error) {
  Command part = playback->step;
  int64_t room = until - playback->simulation.at.tick;
  part.ticks = part.ticks < room ? part.ticks : room;
  Applied applied = {0};
  bool played = apply(playback, &part, time_budget, &applied, error);
  playback->step.ticks -= applied.command.ticks;
  return played;
}

static bool play_next_command(Playback *playback, TimeBudget *time_budget, Error *error) {
  const cJSON *item = playback->next_command;
  playback->next_command = item->next;
  if (cJSON_IsArray(item)) {
    double ticks = item->child->valuedouble;
    if (ticks < 1 || ticks > INT32_MAX || ticks != floor(ticks)) {
      return differs(playback, "a step's ticks must be a whole number, and at least 1", error);
    }
    playback->step = (Command){COMMAND_STEP, (int64_t)ticks};
    float *value = playback->step.action.values; // the schema bounds how many there are
    for (const cJSON *given = item->child->next; given; given = given->next) {
      *value++ = (float)given->valuedouble;
    }
    return true;
  }
  Applied applied;
  const cJSON *reset = json_member(item, "reset");
  if (reset) {
    Command command = {COMMAND_RESET, .seed = (uint64_t)integer_at(reset, "seed"),
                       .keep_weights = cJSON_IsTrue(json_member(reset, "keep_weights"))};
    return apply(playback, &command, time_budget, &applied, error);
  }
  if (!item->child) {
    return differs(playback, "a command is empty", error);
  }
  JsonWriter writer = {0};
  json_tree(&writer, item->child);
  char *text = json_take(&writer);
  bool played = text ? apply(playback, &(Command){COMMAND_CHANGE, .change = text}, time_budget,
                             &applied, error)
                     : FAIL_NO_MEMORY(error);
  free(text);
  return played;
}

// A tick's hash is taken after the changes made at it.
static bool play_on(Playback *playback, TimeBudget *time_budget, Error *error) {
  int64_t hash_tick = integer_at(playback->next_hash, "tick");
  int64_t tick = playback->simulation.at.tick;
  bool stepping = playback->step.ticks > 0;
  if (tick > hash_tick) {
    return differs(playback, "its hashes are out of order", error);
  }
  const cJSON *next = playback->next_command;
  bool change_is_next = !stepping && cJSON_IsObject(next) && json_member(next, "change");
  if (tick == hash_tick && !change_is_next) {
    time_budget->left -= simulation_hash_cost(&playback->simulation);
    return check_hash(playback, error);
  }
  if (stepping) {
    return play_step(playback, hash_tick, time_budget, error);
  }
  if (!next) {
    return differs(playback, "it is cut short: its commands end before its hashes", error);
  }
  return play_next_command(playback, time_budget, error);
}

// Last, so that an edit which changes the run is named by its tick.
static bool check_whole(const Playback *playback, Error *error) {
  if (playback->next_command || playback->step.ticks > 0) {
    return differs(playback, "it is cut short: its hashes end before its commands", error);
  }
  const char *recorded = json_member(playback->recording, "checksum")->valuestring;
  if (strcmp(recorded, hex_of(recording_checksum(playback->recording)).text) == 0) {
    return true;
  }
  return FAIL(error, ERROR_INVALID, "recording",
              "the recording was edited or cut short: it replays, but its checksum is wrong");
}

Work playback_continue(Playback *playback, TimeBudget *time_budget, Error *error) {
  if (!playback->simulation.state && !begin(playback, error)) {
    return WORK_FAILED;
  }
  while (playback->next_hash) {
    if (time_budget_is_spent(time_budget)) {
      return WORK_UNFINISHED;
    }
    if (!play_on(playback, time_budget, error)) {
      return WORK_FAILED;
    }
  }
  return check_whole(playback, error) ? WORK_DONE : WORK_FAILED;
}

Work playback_into_session(Playback *playback, Session *session, TimeBudget *time_budget,
                           Error *error) {
  Work work = playback_continue(playback, time_budget, error);
  if (work != WORK_FAILED && !budget_claim(&session->models->budget, 0, error)) {
    return WORK_FAILED; // its history is all in memory until it is established
  }
  if (work == WORK_DONE) {
    simulation_move(&session->simulation, &playback->simulation);
    session->row.first_tick = session->row.origin.tick = playback->first_tick;
  }
  return work;
}

void playback_clear(Playback *playback) {
  simulation_clear(&playback->simulation);
}
