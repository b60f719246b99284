#include "api/session_reply.h"

#include "api/things.h"
#include "codec/identifier.h"
#include "sessions/fields.h"

void write_episode_start(JsonWriter *result, const Session *session) {
  json_string(json_at(result, "session"), hex_of((uint64_t)session->row.id).text);
  json_integer(json_at(result, "seed"), session->simulation.state->seed);
  json_integer(json_at(result, "tick"), session->simulation.at.tick);
  observation_write(result, &session->simulation);
}

void write_summary(const Request *request, const SessionRow *row, const JournalHead *head,
                   bool temporary) {
  JsonWriter *result = rpc_result(request->call);
  json_string(json_at(result, "session"), hex_of((uint64_t)row->id).text);
  json_string(json_at(result, "name"), row->name);
  write_owner(request, row->owner);
  json_string(json_at(result, "world"), row->world);
  json_string(json_at(result, "controller"), row->controller);
  json_string(json_at(result, "map"), row->map_name);
  json_integer(json_at(result, "seed"), head->seed);
  json_integer(json_at(result, "tick"), head->at.tick);
  json_integer(json_at(result, "episode"), head->episode);
  json_string(json_at(result, "outcome"), head->outcome[0] ? head->outcome : NULL);
  json_boolean(json_at(result, "running"), row->pace.running);
  json_boolean(json_at(result, "temporary"), temporary);
}

void write_running(JsonWriter *result, const Session *session) {
  json_open_object(result);
  json_integer(json_at(result, "tick"), session->simulation.at.tick);
  json_boolean(json_at(result, "running"), session->row.pace.running);
  json_close_object(result);
}
