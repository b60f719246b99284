// rpc.discover, server.info, auth.login and auth.identity.
#include "access/class_list.h"
#include "api/feed.h"
#include "api/group_call.h"
#include "api/methods.h"
#include "codec/action.h"
#include "codec/identifier.h"
#include "maze/map.h"
#include "rpc/limits.h"
#include "sessions/controller_info.h"
#include "sessions/fields.h"
#include "sessions/recording.h"
#include "sessions/trace.h"
#include "store/document_rows.h"
#include "worlds/worlds.h"

static void discover(const Request *request) {
  json_raw(rpc_result(request->call), openrpc_document,
           openrpc_document_size - 1); // less a newline
  request_end(request, NULL);
}

static void write_words(JsonWriter *result, const char *const *words) {
  json_open_list(result);
  for (; *words; words++) {
    json_string(result, *words);
  }
  json_close_list(result);
}

static bool describe_world(JsonWriter *result, const World *world, Error *error) {
  Map *map = map_builtin(map_builtin_name(world, 0), error);
  if (!map) {
    return false;
  }
  Spec spec;
  json_open_object(result);
  json_string(json_at(result, "name"), world->name);
  json_string(json_at(result, "summary"), world->summary);
  json_open_list(json_at(result, "controllers"));
  for (const Controller *const *controller = world->controllers; *controller; controller++) {
    spec_start(&spec, world, *controller, map->data);
    controller_info_write(result, &spec, fields_describe);
  }
  json_close_list(result);
  json_open_list(json_at(result, "maps"));
  for (size_t i = 0; map_builtin_name(world, i); i++) {
    json_string(result, map_builtin_name(world, i));
  }
  json_close_list(result);
  write_words(json_at(result, "events"), world->events);
  write_words(json_at(result, "outcomes"), world->outcomes);
  spec_start(&spec, world, world->controllers[0], map->data);
  space_write(json_at(result, "action_space"), spec_interface(&spec).action);
  space_write(json_at(result, "observation_space"), spec_interface(&spec).observation);
  json_close_object(result);
  map_release(map);
  return true;
}

static void write_limits(JsonWriter *result, const SessionLimits *sessions) {
  const struct {
    const char *name;
    size_t value;
  } limits[] = {
      {"subscriptions", SUBSCRIPTIONS_MAX},
      {"calls_waiting_on_a_session", SESSION_JOBS_MAX},
      {"stored_sessions", sessions->stored_sessions},
      {"temporary_sessions", sessions->temporary_sessions},
      {"session_memory_bytes", sessions->memory},
      {"temporary_seconds", sessions->temporary_milliseconds / 1000},
      {"temporary_history_bytes", JOURNAL_TEMPORARY_BYTES_MAX},
      {"groups", GROUPS_MAX},
      {"group_members", GROUP_MEMBERS_MAX},
      {"group_step_ticks", GROUP_STEP_TICKS_MAX},
      {"group_reply_bytes", GROUP_REPLY_BYTES_MAX},
      {"trace_page_rows", TRACE_ROWS_MAX},
      {"recording_commands", RECORDING_COMMANDS_MAX},
      {"recording_bytes", RECORDING_BYTES_MAX},
      {"stored_maps", STORE_NAMES_MAX},
      {"stored_rules", STORE_NAMES_MAX},
      {"experiments", EXPERIMENTS_MAX},
      {"running_experiments_each", EXPERIMENTS_RUNNING_MAX},
      {"experiment_rows", EXPERIMENT_ROWS_MAX},
      {"experiment_conditions", CONDITIONS_MAX},
      {"users", USERS_MAX},
      {"shares", SHARES_MAX},
      {"class_list_names", CLASS_LIST_MAX},
      {"map_bytes", MAP_TEXT_MAX},
      {"map_walls", MAZE_WALLS_MAX},
      {"map_crumbs", MAZE_CRUMBS_MAX},
  };
  json_open_object(result);
  rpc_write_limits(result);
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
    json_integer(json_at(result, limits[i].name), (int64_t)limits[i].value);
  }
  json_close_object(result);
}

// They are described once, since they never change.
static bool describe_worlds(JsonWriter *text, Error *error) {
  bool described = true;
  for (const World *const *world = worlds; described && *world; world++) {
    described = describe_world(text, *world, error);
  }
  described = described && (!text->failed || FAIL_NO_MEMORY(error));
  if (!described) {
    json_writer_free(text);
  }
  return described;
}

static void write_counts(JsonWriter *result, const Api *api) {
  json_open_object(result);
  json_integer(json_at(result, "stored_sessions"), (int64_t)api->sessions->stored_count);
  json_integer(json_at(result, "temporary_sessions"), (int64_t)api->sessions->temporary_count);
  json_integer(json_at(result, "sessions_in_memory"), HASH_COUNT(api->sessions->by_id));
  json_integer(json_at(result, "frames_encoded"), (int64_t)api->frames_encoded);
  json_integer(json_at(result, "frames_sent"), (int64_t)api->frames_sent);
  json_close_object(result);
}

static void give_info(const Request *request) {
  Api *api = request->api;
  Error error;
  if (api->worlds.length == 0 && !describe_worlds(&api->worlds, &error)) {
    request_end(request, &error);
    return;
  }
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  json_string(json_at(result, "version"), HEBBD_VERSION);
  json_integer(json_at(result, "simulation_version"), SIMULATION_VERSION);
  json_string(json_at(result, "simd"), simd_word(api->sessions->accounts.simd));
  json_integer(json_at(result, "threads"), (int64_t)api->threads);
  json_string(json_at(result, "public_url"), api->public_url);
  write_limits(json_at(result, "limits"), &api->sessions->limits);
  write_counts(json_at(result, "counts"), api);
  json_open_list(json_at(result, "worlds"));
  json_raw(result, api->worlds.text, api->worlds.length);
  json_close_list(result);
  json_close_object(result);
  request_end(request, NULL);
}

static void write_caller(JsonWriter *result, Access *access, Caller caller) {
  bool is_guest = caller.role == ROLE_GUEST;
  json_open_object(result);
  json_string(json_at(result, "user"),
              is_guest ? NULL : access_user_name(access, caller.user).text);
  json_string(json_at(result, "role"), role_words[caller.role]);
  if (is_guest) {
    const Thing *thing = &directory_link(&access->directory, caller.link)->thing;
    json_open_object(json_at(result, "shared"));
    json_string(json_at(result, thing_words[thing->kind]),
                thing->name ? thing->name : hex_of((uint64_t)thing->id).text);
    json_close_object(result);
  }
  json_close_object(result);
}

static void log_in(const Request *request) {
  Client *client = request_client(request);
  Error error = {ERROR_UNAVAILABLE, "", "the caller has gone"};
  bool signed_in = client && client_sign_in(client, param_text(request, "token"), &error);
  if (signed_in) {
    write_caller(rpc_result(request->call), request->api->access, client->caller);
  }
  request_end(request, signed_in ? NULL : &error);
}

static void give_identity(const Request *request) {
  write_caller(rpc_result(request->call), request->api->access, request->caller);
  request_end(request, NULL);
}

const Method server_methods[] = {
    {"rpc.discover", discover, ALLOW_GUESTS},
    {"server.info", give_info, ALLOW_GUESTS},
    {"auth.login", log_in, ALLOW_ANYONE},
    {"auth.identity", give_identity, ALLOW_GUESTS},
    {0},
};
