#include "methods.h"

#include "rpc/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const char wire_openrpc[];
extern const size_t wire_openrpc_size;

typedef struct {
  bool is_trusted, is_admin;
  size_t notes_sent, notes_wanted, note_bytes;
} Client;

typedef struct {
  const char *name;
  void (*run)(Server *server, RpcCall *call);
} Handler;

typedef struct {
  uv_timer_t timer;
  Server *server;
  RpcCall *call;
} Sleeper;

typedef struct {
  uv_work_t request;
  void (*work)(void *), (*done)(void *);
  void *argument;
} Job;

static void *allocate(size_t size) {
  void *memory = calloc(1, size + 1);
  if (!memory) {
    abort();
  }
  return memory;
}

static const cJSON *param(const RpcCall *call, const char *name) {
  return json_member(rpc_call_params(call), name);
}

static size_t count_param(const RpcCall *call, const char *name) {
  return param(call, name) ? (size_t)param(call, name)->valuedouble : 0;
}

static bool accept_token(RpcPeer *peer, const char *token) {
  Client *client = rpc_peer_data(peer);
  if (!client || (strcmp(token, "secret") != 0 && strcmp(token, "member") != 0)) {
    return false;
  }
  client->is_trusted = true;
  client->is_admin = !strcmp(token, "secret");
  rpc_peer_trust(peer, NULL);
  return true;
}

static void free_sleeper(uv_handle_t *timer) {
  free(timer);
}

static void finish_sleep_or_login(RpcCall *call) {
  const cJSON *token = param(call, "token");
  if (token && !accept_token(rpc_call_peer(call), token->valuestring)) {
    rpc_fail(call, "unauthorized", "token", "the token is not valid", "\"tries\":1");
  } else {
    rpc_succeed(call);
  }
}

static void wake_sleeper(uv_timer_t *timer) {
  Sleeper *sleeper = (Sleeper *)timer;
  sleeper->server->sleepers--;
  finish_sleep_or_login(sleeper->call);
  uv_close((uv_handle_t *)timer, free_sleeper);
}

static void sleep_or_login(Server *server, RpcCall *call) {
  if (!param(call, "milliseconds")) {
    finish_sleep_or_login(call);
    return;
  }
  Sleeper *sleeper = allocate(sizeof *sleeper);
  *sleeper = (Sleeper){.server = server, .call = call};
  server->sleepers++;
  uv_timer_init(server->loop, &sleeper->timer);
  uv_timer_start(&sleeper->timer, wake_sleeper, count_param(call, "milliseconds"), 0);
}

static void subtract(Server *server, RpcCall *call) {
  (void)server;
  json_double(rpc_result(call),
              param(call, "minuend")->valuedouble - param(call, "subtrahend")->valuedouble);
  rpc_succeed(call);
}

static void echo(Server *server, RpcCall *call) {
  (void)server;
  json_tree(rpc_result(call), param(call, "value"));
  rpc_succeed(call);
}

static void floats(Server *server, RpcCall *call) {
  (void)server;
  const cJSON *numbers = param(call, "numbers");
  float *values = allocate((size_t)cJSON_GetArraySize(numbers) * sizeof *values);
  size_t count = 0;
  const cJSON *number;
  cJSON_ArrayForEach (number, numbers) {
    values[count++] = (float)number->valuedouble;
  }
  JsonWriter *result = rpc_result(call);
  json_open_list(result);
  json_floats(result, values, count);
  json_base64(result, values, count * sizeof *values);
  json_close_list(result);
  free(values);
  rpc_succeed(call);
}

static void spin(Server *server, RpcCall *call) {
  for (uint64_t end = uv_hrtime() + 1000 * count_param(call, "microseconds"); uv_hrtime() < end;) {
  }
  json_integer(rpc_result(call), ++server->spins);
  rpc_succeed(call);
}

static void write_blob(JsonWriter *writer, size_t size) {
  char *text = memset(allocate(size + 2), 'x', size + 2);
  text[0] = text[size + 1] = '"';
  json_raw(writer, text, size + 2);
  free(text);
}

static void blob(Server *server, RpcCall *call) {
  (void)server;
  write_blob(rpc_result(call), count_param(call, "bytes"));
  rpc_succeed(call);
}

static void send_notes(RpcPeer *peer, size_t count) {
  Client *client = rpc_peer_data(peer);
  for (; count && client->notes_sent < client->notes_wanted; count--) {
    JsonWriter params = {0};
    json_open_object(&params);
    json_integer(json_at(&params, "number"), (int64_t)client->notes_sent++);
    write_blob(json_at(&params, "blob"), client->note_bytes);
    json_close_object(&params);
    rpc_notify(peer, "note", params.text, params.length);
    json_writer_free(&params);
  }
}

static void flood(Server *server, RpcCall *call) {
  (void)server;
  RpcPeer *peer = rpc_call_peer(call);
  Client *client = rpc_peer_data(peer);
  client->notes_wanted += count_param(call, "count");
  client->note_bytes = count_param(call, "bytes");
  bool paced = cJSON_IsTrue(param(call, "paced"));
  json_boolean(rpc_result(call), rpc_peer_takes_notifications(peer));
  rpc_succeed(call);
  send_notes(peer, paced ? 1 : SIZE_MAX);
}

static void dismiss(Server *server, RpcCall *call) {
  (void)server;
  rpc_peer_dismiss(rpc_call_peer(call), param(call, "reason")->valuestring);
  rpc_succeed(call);
}

static void census(Server *server, RpcCall *call) {
  JsonWriter *result = rpc_result(call);
  json_open_object(result);
  json_integer(json_at(result, "peers"), server->peers);
  json_integer(json_at(result, "sockets"), (int64_t)net_connection_count(server->net));
  json_integer(json_at(result, "client_limit"), (int64_t)net_connection_limit(server->net));
  json_integer(json_at(result, "offloads"), server->offloads);
  json_integer(json_at(result, "spins"), server->spins);
  json_integer(json_at(result, "sleepers"), server->sleepers);
  rpc_write_limits(result);
  json_close_object(result);
  rpc_succeed(call);
}

static const Handler handlers[] = {
    {"auth.login", sleep_or_login},
    {"sleep", sleep_or_login},
    {"subtract", subtract},
    {"echo", echo},
    {"floats", floats},
    {"spin", spin},
    {"blob", blob},
    {"flood", flood},
    {"dismiss", dismiss},
    {"census", census},
};

static void on_called(void *server, RpcCall *call, const void *method) {
  const Handler *handler = method;
  const Client *client = rpc_peer_data(rpc_call_peer(call));
  if (client->is_trusted || !strcmp(handler->name, "auth.login")) {
    handler->run(server, call);
  } else {
    rpc_fail(call, "unauthorized", "", "log in first", NULL);
  }
}

static bool on_opened(void *server, RpcPeer *peer, const char *token) {
  rpc_peer_set_data(peer, allocate(sizeof(Client)));
  if (token && !accept_token(peer, token)) {
    free(rpc_peer_data(peer));
    return false;
  }
  ((Server *)server)->peers++;
  return true;
}

static void on_closed(void *server, RpcPeer *peer) {
  ((Server *)server)->peers--;
  free(rpc_peer_data(peer));
  rpc_peer_set_data(peer, NULL);
}

static void on_drained(void *server, RpcPeer *peer) {
  (void)server;
  send_notes(peer, 1);
}

static void run_job(uv_work_t *request) {
  ((Job *)request)->work(((Job *)request)->argument);
}

static void finish_job(uv_work_t *request, int status) {
  (void)status;
  ((Job *)request)->done(((Job *)request)->argument);
  free(request);
}

static bool on_offload(void *context, RpcPeer *peer, void (*work)(void *), void (*done)(void *),
                       void *argument) {
  (void)peer;
  Server *server = context;
  Job *job = allocate(sizeof *job);
  *job = (Job){.work = work, .done = done, .argument = argument};
  server->offloads++;
  uv_queue_work(server->loop, &job->request, run_job, finish_job);
  return true;
}

RpcService *methods_create_service(Server *server) {
  RpcService *service = rpc_service_create(
      wire_openrpc, wire_openrpc_size,
      (RpcHandlers){server, on_opened, on_closed, on_drained, on_called, on_offload});
  for (size_t i = 0; service && i < sizeof handlers / sizeof *handlers; i++) {
    rpc_service_bind(service, handlers[i].name, &handlers[i]);
  }
  return service;
}

char *methods_make_metrics(void *server, RpcPeer *peer, size_t *size) {
  if (!((const Client *)rpc_peer_data(peer))->is_admin) {
    return NULL;
  }
  char *text = allocate(64);
  *size = (size_t)snprintf(text, 64, "spins %d\n", (int)((Server *)server)->spins);
  return text;
}
