// hebbd start: makes sure that a daemon is running, and prints its URL and its data folder. The
// Python client runs this when it has no address. A daemon that is started here runs in the
// background, and stops by itself once nobody uses it.
#include "cli/discovery.h"
#include "cli/serve.h"
#include "experiments/files.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOG_FILE "log"
#define LOOPBACK "127.0.0.1"

enum { WAIT_MILLISECONDS = 60000, POLL_MILLISECONDS = 5, INHERITED_FILES_MAX = 1024 };

// Anyone can make names in a temporary folder, so what is found there is checked.
static bool make_private_folder(DataFolder *folder, const char *parent) {
  if (!parent || *parent != '/' || !folder_is_local(parent)) {
    return false;
  }
  snprintf(folder->path, sizeof folder->path, "%s/hebbd-%u", parent, geteuid());
  mkdir(folder->path, 0700);
  struct stat status;
  if (lstat(folder->path, &status) != 0 || access(folder->path, W_OK) != 0) {
    return false;
  }
  return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && (status.st_mode & 077) == 0;
}

// Why the default folder will not do, or NULL.
static const char *fault_of(const DataFolder *folder) {
  Error ignored;
  if (!data_folder_make(folder, &ignored) || access(folder->path, W_OK) != 0) {
    return "cannot be written";
  }
  // A cluster's machines would all want it at once, and it can have one daemon.
  return folder_is_local(folder->path) ? NULL : "is on a network";
}

static bool has_daemon_here(const char *folder) {
  return store_is_in_use(folder) && !*discovery_other_host(folder).text;
}

// A folder that the user has named is used, or else is an error.
static bool choose_folder(Config *config, Error *error) {
  DataFolder usual = config->folder;
  if (config->data) {
    return data_folder_make(&usual, error);
  }
  const char *fault = has_daemon_here(usual.path) ? NULL : fault_of(&usual);
  if (!fault) {
    return true;
  }
  const char *parents[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"};
  for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
    if (make_private_folder(&config->folder, parents[i])) {
      fprintf(stderr,
              "hebbd: %s %s, so sessions and experiments are stored in %s. Only this machine sees "
              "that folder, and it may clean it up, so save what you want to keep. Set HEBBD_DATA "
              "to choose the folder.\n",
              usual.path, fault, config->folder.path);
      return true;
    }
  }
  return FAIL(
      error, ERROR_STORAGE, "",
      "%.250s %s, and no temporary folder can be used; set HEBBD_DATA to a folder of your own",
      usual.path, fault);
}

// The daemon leaves the working directory, so as not to keep it in use.
static bool make_absolute(DataFolder *folder, Error *error) {
  char whole[PATH_MAX];
  if (!realpath(folder->path, whole)) {
    return fail_on_file(error, "find", folder->path);
  }
  return data_folder_find(folder, whole, error);
}

// Leaves `url` empty if the folder has no daemon. One that is starting or stopping is waited for.
static bool find_daemon(const char *folder, FileLine *url, Error *error) {
  for (int waited = 0; store_is_in_use(folder); waited += POLL_MILLISECONDS) {
    FileLine host = discovery_other_host(folder);
    if (*host.text) {
      return FAIL(error, ERROR_CONFLICT, "",
                  "a daemon on the machine %.64s is using %.250s; give each machine a folder of "
                  "its own with HEBBD_DATA",
                  host.text, folder);
    }
    *url = discovery_url(folder);
    if (*url->text) {
      return true;
    }
    if (waited >= WAIT_MILLISECONDS) {
      return FAIL(error, ERROR_UNAVAILABLE, "",
                  "a daemon is using %.300s, but has not written its address there", folder);
    }
    usleep(1000 * POLL_MILLISECONDS);
  }
  return true;
}

// Neither Ctrl-C nor the end of the terminal reaches it, and nobody waits for its files to close.
static bool detach(const char *folder, int output, Error *error) {
  setsid();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL); // whoever ran us may have blocked SIGTERM
  Path log_path = path_in(folder, LOG_FILE);
  int log = open(log_path.text, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  dup2(output, STDOUT_FILENO);
  if (log < 0 || chdir("/") != 0) {
    return fail_on_file(error, "write", log_path.text);
  }
  dup2(log, STDERR_FILENO);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  for (int file = STDERR_FILENO + 1; file < INHERITED_FILES_MAX; file++) {
    close(file);
  }
  return true;
}

// The usual port is left for `hebbd serve`. The last one is tried again, so that links still work.
static FileLine address_for(const char *folder) {
  FileLine last = discovery_last_background_url(folder);
  const char *colon = strrchr(last.text, ':');
  FileLine address;
  snprintf(address.text, sizeof address.text, LOOPBACK ":%u",
           colon ? (uint16_t)strtoul(colon + 1, NULL, 10) : 0);
  return address;
}

// Writes one line to `output`: its URL, or why it cannot start.
static _Noreturn void become_daemon(Config *config, Simd simd, int output) {
  FileLine address = address_for(config->folder.path);
  config->listen = address.text;
  // These two were set with another daemon in mind, and other programs may not have them.
  config->public_url = NULL;
  unsetenv("HEBBD_TOKEN");
  Error error;
  ServeOptions options = {config, simd, .in_background = true};
  if (detach(config->folder.path, output, &error) && serve_until_stopped(&options, &error)) {
    exit(EXIT_SUCCESS);
  }
  puts(error.message);
  exit(report_failure(&error));
}

static bool start_daemon(Config *config, Simd simd, FileLine *url, Error *error) {
  const char *folder = config->folder.path;
  discovery_withdraw(folder);
  int ends[2];
  pid_t child = pipe(ends) == 0 ? fork() : -1;
  if (child < 0) {
    return FAIL(error, ERROR_LIMIT, "", "cannot start a process: %s", strerror(errno));
  }
  if (child == 0) {
    become_daemon(config, simd, ends[1]);
  }
  close(ends[1]);
  char line[sizeof error->message] = "";
  FILE *output = fdopen(ends[0], "r");
  bool has_replied = output && fgets(line, sizeof line, output);
  if (output) {
    fclose(output);
  }
  if (!has_replied) {
    return FAIL(error, ERROR_UNAVAILABLE, "",
                "the daemon stopped as soon as it started; see %.300s/" LOG_FILE, folder);
  }
  line[strcspn(line, "\n")] = '\0';
  if (strncmp(line, "http://", 7) != 0) {
    return FAIL(error, ERROR_UNAVAILABLE, "", "%s", line);
  }
  snprintf(url->text, sizeof url->text, "%.255s", line);
  return true;
}

static bool find_or_start(Config *config, Simd simd, FileLine *url, Error *error) {
  const char *folder = config->folder.path;
  int lock = discovery_lock_start(folder);
  if (lock < 0) {
    return fail_on_file(error, "write in", folder);
  }
  bool found = find_daemon(folder, url, error);
  if (found && !*url->text) {
    found = start_daemon(config, simd, url, error);
  }
  close(lock);
  return found;
}

int command_start(const Invocation *invocation) {
  const struct poptOption options[] = {config_options(FLAGS_OF_FOLDER), {0}};
  arguments_read(invocation, options, "[OPTION...]", 0, 0);
  Config config = *config_read();
  FileLine url = {""};
  Error error;
  if (!choose_folder(&config, &error) || !make_absolute(&config.folder, &error) ||
      !find_or_start(&config, invocation->simd, &url, &error)) {
    return report_failure(&error);
  }
  printf("%s\n%s\n", url.text, config.folder.path);
  return EXIT_SUCCESS;
}
