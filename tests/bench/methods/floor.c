// bench_methods CALL DATABASE SOCKET...: answers every message on the sockets, which are open
// already, with one reply. First it does the work that the file CALL lists; see Floor in lab.py.
#include "sessions/recipe.h"
#include "json/reader.h"

#include <poll.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SOCKETS_MAX = 8, BUFFER_BYTES = 64 << 20 };

typedef struct {
  const char *request, *reply;
  size_t request_length, reply_length;
  int parses, prints, models, starts, copies, ticks, moves, hashes, commit, rows;

  const cJSON *turns, *next_turn;

  cJSON *reply_tree;
  JsonWriter printed;
  Recipe recipe;
  Model *model;
  State *state, *copy;
  void *scratch;
  sqlite3_stmt *begin, *insert, *end;
} Floor;

static char buffer[BUFFER_BYTES];
static Error error;

static void require(bool holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "the floor cannot %s. %s\n", what, error.message);
    exit(EXIT_FAILURE);
  }
}

static void print(JsonWriter *writer, const cJSON *value) {
  if (cJSON_IsNumber(value) && value->valuedouble != floor(value->valuedouble)) {
    json_float(writer, (float)value->valuedouble);
  } else if (cJSON_IsNumber(value)) {
    json_integer(writer, (int64_t)value->valuedouble);
  } else if (!value->child) {
    json_tree(writer, value);
  } else {
    (cJSON_IsArray(value) ? json_open_list : json_open_object)(writer);
    for (const cJSON *item = value->child; item; item = item->next) {
      print(item->string ? json_at(writer, item->string) : writer, item);
    }
    (cJSON_IsArray(value) ? json_close_list : json_close_object)(writer);
  }
}

static void simulate(Floor *floor) {
  const World *world = floor->recipe.spec.world;
  for (int i = 0; i < floor->models; i++) {
    world->model_destroy(world->model_create(&floor->recipe.spec, simd_best(), &error));
  }
  for (int i = 0; i < floor->starts; i++) {
    episode_start(floor->model, floor->state, (uint64_t)i, NULL);
  }
  for (int i = 0; i < floor->copies; i++) { // each is kept, as a fork's is
    require((floor->copy = state_allocate(&floor->model->layout)), "copy the state");
    memcpy(floor->copy, floor->state, floor->model->layout.size);
  }
  for (Progress done = {0}; done.ticks < floor->ticks;) {
    if (floor->state->status != EPISODE_RUNNING) {
      episode_start(floor->model, floor->state, episode_next_seed(floor->state), NULL);
    }
    const cJSON *turn = floor->next_turn ? floor->next_turn : floor->turns->child;
    floor->next_turn = turn ? turn->next : NULL;
    world->advance(floor->model, floor->state, turn ? (float)turn->valuedouble : 0,
                   turn ? 1 : floor->ticks - done.ticks, floor->scratch, &done);
  }
  for (int i = 0; i < floor->moves; i++) {
    world->place(floor->model, floor->state, world->pose(floor->state), &error);
  }
  for (int i = 0; i < floor->hashes; i++) {
    state_hash(&floor->model->layout, floor->state);
  }
}

static void run(sqlite3_stmt *statement) {
  require(sqlite3_step(statement) == SQLITE_DONE, "commit");
  sqlite3_reset(statement);
}

static void commit(const Floor *floor) {
  run(floor->begin);
  for (int i = 0; i < floor->rows; i++) {
    sqlite3_bind_blob(floor->insert, 1, buffer, floor->commit, SQLITE_STATIC);
    run(floor->insert);
  }
  run(floor->end);
}

static void work(Floor *floor) {
  if (floor->parses) {
    cJSON_Delete(json_parse_syntax(floor->request, floor->request_length, &(JsonFault){0}));
  }
  simulate(floor);
  if (floor->commit) {
    commit(floor);
  }
  if (floor->prints) {
    json_writer_rewind(&floor->printed);
    print(&floor->printed, floor->reply_tree);
  }
}

// With its head, which comes in one piece.
static size_t message_length(const uint8_t *head) {
  if (head[0] == 'P') {
    char *end = NULL;
    size_t body = strtoul(strstr(buffer, "Length:") + strlen("Length:"), &end, 10);
    return (size_t)(end - buffer) + strlen("\r\n\r\n") + body;
  }
  size_t length = head[1] & 127;
  size_t length_bytes = length == 127 ? 8 : length == 126 ? 2 : 0;
  for (size_t i = 0; i < length_bytes; i++) {
    length = (i ? length << 8 : 0) | head[2 + i];
  }
  return 2 + length_bytes + 4 + length;
}

static size_t write_head(char *head, size_t room, size_t length) {
  if (buffer[0] == 'P') {
    return (size_t)snprintf(head, room, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n", length);
  }
  size_t length_bytes = length > 65535 ? 8 : length > 125 ? 2 : 0;
  head[0] = (char)0x81;
  head[1] = (char)(length_bytes == 8 ? 127 : length_bytes == 2 ? 126 : length);
  for (size_t i = 0; i < length_bytes; i++) {
    head[2 + i] = (char)(length >> 8 * (length_bytes - 1 - i));
  }
  return 2 + length_bytes;
}

static void answer(Floor *floor, int socket) {
  ssize_t read = recv(socket, buffer, sizeof buffer, 0);
  require(read > 0, "read");
  size_t missing = message_length((uint8_t *)buffer) - (size_t)read;
  require(!missing || recv(socket, buffer + read, missing, MSG_WAITALL) > 0, "read on");
  work(floor);
  char head[64];
  struct iovec parts[] = {{head, write_head(head, sizeof head, floor->reply_length)},
                          {(char *)floor->reply, floor->reply_length}};
  require(writev(socket, parts, 2) > 0, "write");
}

static void prepare_model(Floor *floor, const cJSON *spec) {
  const cJSON *given = json_member(spec, "map");
  const World *world = world_named(json_member(spec, "world")->valuestring, &error);
  Map *map =
      given ? map_read_json(given, "map", &error) : map_builtin(map_builtin_name(world, 0), &error);
  require(map && recipe_read(&floor->recipe, spec, map, &error) &&
              (floor->model = world->model_create(&floor->recipe.spec, simd_best(), &error)) &&
              (floor->state = state_allocate(&floor->model->layout)) &&
              (floor->scratch = state_allocate(&(Layout){floor->model->scratch_size + 1})),
          "make the model");
  episode_start(floor->model, floor->state, 1, NULL);
}

// As durable as the daemon's store, with one table and no index.
static void prepare_database(Floor *floor, const char *path) {
  sqlite3 *database = NULL;
  require(!sqlite3_open(path, &database) &&
              !sqlite3_exec(database,
                            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                            "CREATE TABLE IF NOT EXISTS rows (bytes BLOB)",
                            NULL, NULL, NULL) &&
              !sqlite3_prepare_v2(database, "BEGIN", -1, &floor->begin, 0) &&
              !sqlite3_prepare_v2(database, "COMMIT", -1, &floor->end, 0) &&
              !sqlite3_prepare_v2(database, "INSERT INTO rows VALUES (?)", -1, &floor->insert, 0),
          "open its database");
}

static cJSON *read_call(const char *path) {
  FILE *file = fopen(path, "r");
  require(file, "open the call");
  cJSON *call = cJSON_ParseWithLength(buffer, fread(buffer, 1, sizeof buffer, file));
  require(call && fclose(file) == 0, "read the call");
  return call;
}

int main(int argc, char **argv) {
  require(argc > 3 && argc <= 3 + SOCKETS_MAX, "use these arguments");
  const cJSON *call = read_call(argv[1]);
#define AMOUNT(name) .name = json_member(call, #name)->valueint
  Floor floor = {json_member(call, "request")->valuestring,
                 json_member(call, "reply")->valuestring,
                 AMOUNT(parses),
                 AMOUNT(prints),
                 AMOUNT(models),
                 AMOUNT(starts),
                 AMOUNT(copies),
                 AMOUNT(ticks),
                 AMOUNT(moves),
                 AMOUNT(hashes),
                 AMOUNT(commit),
                 AMOUNT(rows)};
  floor.request_length = strlen(floor.request);
  floor.reply_length = strlen(floor.reply);
  floor.turns = json_member(call, "turns");
  floor.reply_tree = cJSON_Parse(floor.reply);
  prepare_model(&floor, json_member(call, "spec"));
  if (floor.commit) {
    prepare_database(&floor, argv[2]);
  }
  struct pollfd sockets[SOCKETS_MAX];
  nfds_t count = (nfds_t)argc - 3;
  for (nfds_t i = 0; i < count; i++) {
    sockets[i] = (struct pollfd){(int)strtol(argv[3 + i], NULL, 10), POLLIN};
  }
  while (poll(sockets, count, -1) > 0) {
    for (nfds_t i = 0; i < count; i++) {
      if (sockets[i].revents) {
        answer(&floor, sockets[i].fd);
      }
    }
  }
}
