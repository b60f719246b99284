#include "codec/fault.h"
#include "codec/identifier.h"
#include "sessions/recording.h"
#include "json/reader.h"

#include <inttypes.h>
#include <stdlib.h>

// An episode's plain start is told by its seed alone, which a reader can check by eye.
static bool write_state_unless_plain(JsonWriter *text, const Simulation *simulation, Error *error) {
  const Model *model = simulation->model;
  State *plain = state_allocate(&model->layout);
  size_t size = 0;
  uint8_t *saved = simulation_save(simulation, &size);
  bool written = (plain && saved) || FAIL_NO_MEMORY(error);
  if (written) {
    episode_start(model, plain, (uint64_t)simulation->state->seed, NULL);
    if (state_hash(&model->layout, plain) != simulation_hash(simulation)) {
      json_base64(json_at(text, "state"), saved, size);
    }
  }
  free(plain);
  free(saved);
  return written;
}

static bool write_opening(JsonWriter *text, const Simulation *simulation, Error *error) {
  const Map *map = simulation->shared->map;
  json_open_object(text);
  json_string(json_at(text, "format"), "hebbd-recording");
  json_integer(json_at(text, "version"), RECORDING_VERSION);
  json_integer(json_at(text, "simulation_version"), SIMULATION_VERSION);
  json_raw(json_at(text, "map"), map->json, map->json_length);
  json_open_object(json_at(text, "start"));
  recipe_write_members(text, &simulation->model->spec);
  json_integer(json_at(text, "tick"), simulation->at.tick);
  json_integer(json_at(text, "episode"), simulation->episode);
  json_integer(json_at(text, "seed"), simulation->state->seed);
  bool written = write_state_unless_plain(text, simulation, error);
  json_close_object(text);
  json_open_list(json_at(text, "commands"));
  return written;
}

static void write_last_step(Export *export) {
  if (export->last_step.kind) {
    json_open_list(&export->text);
    json_integer(&export->text, export->last_step.ticks);
    for (size_t i = 0; i < export->action_size; i++) {
      json_float(&export->text, export->last_step.action.values[i]);
    }
    json_close_list(&export->text);
  }
  export->last_step = (Command){0};
}

static void write_command(Replay *replay, const Applied *applied, double reward) {
  (void)reward;
  Export *export = (Export *)replay;
  const Command *command = &applied->command;
  if (command_absorb(&export->last_step, command)) {
    return;
  }
  write_last_step(export);
  export->command_count++;
  if (command->kind == COMMAND_STEP) {
    export->last_step = *command;
    export->action_size = simulation_action_space(&replay->simulation).size;
    return;
  }
  JsonWriter *text = &export->text;
  json_open_object(text);
  if (command->kind == COMMAND_CHANGE) {
    json_raw(json_at(text, "change"), command->change, strlen(command->change));
  } else {
    json_open_object(json_at(text, "reset"));
    json_integer(json_at(text, "seed"), (int64_t)command->seed);
    json_boolean(json_at(text, "keep_weights"), command->keep_weights);
    json_close_object(text);
  }
  json_close_object(text);
}

static void write_hash(Export *export, TimeBudget *time_budget) {
  const Simulation *simulation = &export->replay.simulation;
  json_open_object(&export->hashes);
  json_integer(json_at(&export->hashes, "tick"), simulation->at.tick);
  json_string(json_at(&export->hashes, "hash"), hex_of(simulation_hash(simulation)).text);
  json_close_object(&export->hashes);
  time_budget->left -= simulation_hash_cost(simulation);

  int64_t spacing = (export->to - export->from - 1) / RECORDING_HASHES_MAX + 1;
  int64_t next = simulation->at.tick + spacing;
  export->next_hash_tick = next < export->to ? next : export->to;
}

// The checksum is of the recording as a reader will parse it, so it is parsed here too.
static bool write_closing(Export *export, JsonWriter *result, Error *error) {
  JsonWriter *text = &export->text;
  write_last_step(export);
  json_close_list(text);
  json_open_list(json_at(text, "hashes"));
  json_raw(text, export->hashes.text, export->hashes.length);
  json_close_list(text);
  json_close_object(text);
  if (text->failed || export->hashes.failed) {
    return FAIL_NO_MEMORY(error);
  }
  JsonFault fault;
  cJSON *recording = json_parse(text->text, text->length, &fault);
  if (!recording) {
    return FAIL(error, ERROR_LIMIT, "", "export it in parts, with from and to: %s", fault.message);
  }
  text->length--; // reopens the object
  json_string(json_at(text, "checksum"), hex_of(recording_checksum(recording)).text);
  json_close_object(text);
  cJSON_Delete(recording);
  json_raw(result, text->text, text->length);
  return !text->failed || FAIL_NO_MEMORY(error);
}

static bool check_size(const Export *export, Error *error) {
  return (export->command_count <= RECORDING_COMMANDS_MAX &&
          export->text.length <= RECORDING_BYTES_MAX) ||
         FAIL(error, ERROR_LIMIT, "",
              "a recording holds at most %d commands and %d MiB, and this one passes that limit "
              "at tick %" PRId64 "; export it in parts, with from and to",
              RECORDING_COMMANDS_MAX, RECORDING_BYTES_MAX >> 20, export->replay.simulation.at.tick);
}

Work export_continue(Export *export, JsonWriter *result, TimeBudget *time_budget, Error *error) {
  Replay *replay = &export->replay;
  if (!replay->applied) {
    Work work = replay_reach(replay, export->from, time_budget, error);
    if (work != WORK_DONE) {
      return work;
    }
    if (!write_opening(&export->text, &replay->simulation, error)) {
      return WORK_FAILED;
    }
    replay->applied = write_command;
    export->next_hash_tick = export->from;
  }
  do {
    Work work = replay_run_to(replay, export->next_hash_tick, time_budget, error);
    if (work == WORK_FAILED || !check_size(export, error)) {
      return WORK_FAILED;
    }
    if (work == WORK_UNFINISHED) {
      return work;
    }
    write_hash(export, time_budget);
  } while (replay->simulation.at.tick < export->to);
  return write_closing(export, result, error) ? WORK_DONE : WORK_FAILED;
}

void export_clear(Export *export) {
  replay_clear(&export->replay);
  json_writer_free(&export->text);
  json_writer_free(&export->hashes);
}
