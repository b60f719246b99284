#include "api/metrics.h"

#include "api/client.h"

#include <stdio.h>
#include <time.h>

// Names that end in _total are counters, and the rest gauges.
static void declare(FILE *page, const char *name, const char *help) {
  fprintf(page, "# HELP %s %s\n# TYPE %s %s\n", name, help, name,
          strstr(name, "_total") ? "counter" : "gauge");
}

static void sample(FILE *page, const char *name, const char *label, const char *text,
                   double value) {
  fprintf(page, "%s{%s=\"", name, label);
  for (; *text; text++) { // a name has no line break
    fprintf(page, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
  }
  fprintf(page, "\"} %.15g\n", value);
}

static double seconds_of(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void write_daemon(FILE *page, const Api *api, size_t connections) {
  const Sessions *sessions = api->sessions;
  size_t resident = 0;
  uv_resident_set_memory(&resident);
  const struct {
    const char *name, *help;
    double value;
  } figures[] = {
      {"process_resident_memory_bytes", "Resident memory.", (double)resident},
      {"process_cpu_seconds_total", "CPU time.", seconds_of(CLOCK_PROCESS_CPUTIME_ID)},
      {"process_start_time_seconds", "When the daemon started.", (double)api->started_at},
      {"hebbd_loop_cpu_seconds_total", "CPU time of the one thread that serves every connection.",
       seconds_of(CLOCK_THREAD_CPUTIME_ID)},
      {"hebbd_worker_threads", "Worker threads.", (double)api->threads},
      {"hebbd_connections", "Open sockets.", (double)connections},
      {"hebbd_users", "Users.", (double)api->access->directory.user_count},
      {"hebbd_stored_sessions", "Stored sessions.", (double)sessions->stored_count},
      {"hebbd_temporary_sessions", "Temporary sessions.", (double)sessions->temporary_count},
      {"hebbd_loaded_sessions", "Sessions in memory.", HASH_COUNT(sessions->by_id)},
      {"hebbd_session_memory_bytes", "Memory in models, states and histories.",
       (double)sessions->accounts.memory.used},
      {"hebbd_session_memory_limit_bytes", "The most that those may hold.",
       (double)sessions->limits.memory},
      {"hebbd_frames_encoded_total", "Frames made for subscribers.", (double)api->frames_encoded},
      {"hebbd_frames_sent_total", "Frames sent to subscribers.", (double)api->frames_sent},
  };
  declare(page, "hebbd_build_info", "The version.");
  sample(page, "hebbd_build_info", "version", HEBBD_VERSION, 1);
  for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
    declare(page, figures[i].name, figures[i].help);
    fprintf(page, "%s %.15g\n", figures[i].name, figures[i].value);
  }
  declare(page, "hebbd_calls_total", "Well-formed calls that have ended, by how.");
  sample(page, "hebbd_calls_total", "result", "ok", (double)api->successes);
  for (ErrorKind kind = 0; kind < ERROR_KIND_COUNT; kind++) {
    sample(page, "hebbd_calls_total", "result", error_kind_word(kind), (double)api->failures[kind]);
  }
}

static void write_quota(FILE *page, Sessions *sessions, const User **users, Quota quota) {
  char name[64];
  snprintf(name, sizeof name, "hebbd_user_%s", quota_words[quota]);
  declare(page, name, "What each user has in use.");
  for (const User **user = users; *user; user++) {
    Error none;
    const Account *account = accounts_get(&sessions->accounts, (*user)->id, &none);
    sample(page, name, "user", (*user)->name, account ? (double)account_used(account, quota) : 0);
  }
  snprintf(name, sizeof name, "hebbd_user_quota_%s", quota_words[quota]);
  declare(page, name, "The most that each user may have.");
  for (const User **user = users; *user; user++) {
    if ((*user)->quotas.of[quota] != QUOTA_NONE) {
      sample(page, name, "user", (*user)->name, (double)(*user)->quotas.of[quota]);
    }
  }
}

static void write_users(FILE *page, Api *api, const User **users) {
  for (Quota quota = 0; quota < QUOTA_COUNT; quota++) {
    write_quota(page, api->sessions, users, quota);
  }
  declare(page, "hebbd_user_cpu_seconds_total", "The time that workers have given each user.");
  for (const User **user = users; *user; user++) {
    sample(page, "hebbd_user_cpu_seconds_total", "user", (*user)->name,
           (double)scheduler_spent(api->sessions->scheduler, (*user)->id) / 1e9);
  }
}

char *metrics_write(Api *api, RpcPeer *peer, size_t connections, size_t *size) {
  const Directory *directory = &api->access->directory;
  Caller caller = ((const Client *)rpc_peer_data(peer))->caller;
  Error refusal;
  if (!access_check_role(caller, ALLOW_OWNER, &refusal)) {
    return NULL;
  }
  const User *own[] = {directory_user(directory, caller.user), NULL};
  const User **all = caller.role == ROLE_ADMIN ? directory_list_users(directory) : NULL;
  char *text = NULL;
  FILE *page = all || caller.role != ROLE_ADMIN ? open_memstream(&text, size) : NULL;
  if (page) {
    write_daemon(page, api, connections);
    write_users(page, api, all ? all : own);
  }
  free((void *)all);
  if (page && fclose(page) != 0) {
    free(text);
    return NULL;
  }
  return text;
}
