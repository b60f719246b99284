#include "cli/user_call.h"

#include "access/token.h"
#include "cli/discovery.h"
#include "net/post.h"
#include "store/store.h"
#include "json/reader.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { URL_MAX = 256 };

static bool read_url(FILE *stream, char *url) {
  bool read = stream && fscanf(stream, "%255s", url) == 1;
  if (stream) {
    fclose(stream);
  }
  return read;
}

static bool find_daemon(const char *folder, char *url, Error *error) {
  FileLine host = discovery_other_host(folder);
  if (*host.text) {
    return FAIL(error, ERROR_UNAVAILABLE, "", "the daemon is on the machine %.64s; run this there",
                host.text);
  }
  snprintf(url, URL_MAX, "%s", discovery_url(folder).text);
  return *url || FAIL(error, ERROR_UNAVAILABLE, "", "the daemon is not ready; try again");
}

// It runs with --quiet, so that it prints only why it cannot start.
static bool start_daemon(const Config *config, pid_t *daemon, char *url, Error *error) {
  const char *folder = config->folder.path;
  struct stat status;
  if (stat(folder, &status) == 0 && status.st_uid != geteuid()) {
    return FAIL(error, ERROR_CONFLICT, "",
                "no daemon is using %.300s; start it, or run this as that folder's owner", folder);
  }
  const char *arguments[] = {"hebbd",       "serve",  "--quiet", "--listen",
                             "127.0.0.1:0", "--data", folder,    config->file ? "--config" : NULL,
                             config->file,  NULL};
  int ends[2];
  posix_spawn_file_actions_t actions;
  if (pipe2(ends, O_CLOEXEC) != 0 || posix_spawn_file_actions_init(&actions) != 0) {
    return FAIL_NO_MEMORY(error);
  }
  if (posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) != 0 ||
      posix_spawn(daemon, "/proc/self/exe", &actions, NULL, (char **)arguments, environ) != 0) {
    *daemon = 0;
  }
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  return read_url(fdopen(ends[0], "r"), url) ||
         FAIL(error, ERROR_UNAVAILABLE, "", "cannot start a daemon on %.300s", folder);
}

static bool read_answer(const char *reply, Answer *answer, Error *error) {
  JsonFault fault;
  cJSON *response = json_parse(reply, strlen(reply), &fault);
  const char *refusal = json_text(json_member(response, "error"), "message");
  answer->result = cJSON_DetachItemFromObjectCaseSensitive(response, "result");
  const char *field = json_text(json_member(json_member(response, "error"), "data"), "field");
  bool answered =
      answer->result || FAIL(error, ERROR_INVALID, field, "%s", refusal ? refusal : reply);
  cJSON_Delete(response);
  return answered;
}

bool user_call(const Config *config, const char *message, Answer *answer, Error *error) {
  char url[URL_MAX];
  pid_t daemon = 0;
  Token token;
  // After a crash the file is still there, and someone else may have the port.
  bool found = store_is_in_use(config->folder.path) ? find_daemon(config->folder.path, url, error)
                                                    : start_daemon(config, &daemon, url, error);
  char *reply = found && owner_token(config->folder.path, &token, error)
                    ? net_post(url, token.text, message, error)
                    : NULL;
  if (daemon) {
    kill(daemon, SIGTERM);
    waitpid(daemon, NULL, 0);
    snprintf(url, sizeof url, "http://%s/", config->listen);
  }
  const char *page = config->public_url ? config->public_url : found ? url : "/";
  snprintf(answer->page, sizeof answer->page, "%s%s", page,
           page[strlen(page) - 1] == '/' ? "" : "/");
  bool answered = reply && read_answer(reply, answer, error);
  free(reply);
  return answered;
}
