#include "cli/discovery.h"

#include "log/log.h"
#include "store/paths.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define URL_FILE "url"
#define HOST_FILE "host"
#define BACKGROUND_FILE "background"
#define START_LOCK_FILE ".starting"

// This kind of lock, unlike flock's, tells which process holds it.
static const struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

static int open_in(const char *folder, const char *name, int flags) {
  return open(path_in(folder, name).text, flags | O_CLOEXEC, 0600);
}

// A line that has no end yet is still being written.
static FileLine read_line(const char *folder, const char *name) {
  FileLine line = {""};
  FILE *file = fopen(path_in(folder, name).text, "re");
  if (!file) {
    return line;
  }
  char *end = fgets(line.text, sizeof line.text, file) ? strchr(line.text, '\n') : NULL;
  fclose(file);
  *(end ? end : line.text) = '\0';
  return line;
}

static void write_line(const char *folder, const char *name, const char *line) {
  FILE *file = fopen(path_in(folder, name).text, "we");
  if (file) {
    fprintf(file, "%s\n", line);
    fclose(file);
  }
}

static FileLine this_host(void) {
  FileLine host = {""};
  gethostname(host.text, sizeof host.text - 1);
  return host;
}

bool folder_is_local(const char *folder) {
  int file = open(folder, O_PATH | O_CLOEXEC);
  if (file < 0) {
    return false;
  }
  bool is_local = file_is_local(file);
  close(file);
  return is_local;
}

int discovery_lock_start(const char *folder) {
  int file = open_in(folder, START_LOCK_FILE, O_RDWR | O_CREAT);
  if (file >= 0) {
    flock(file, LOCK_EX); // where there are no locks, opening the store says so
  }
  return file;
}

// The file stays open, and so locked, until the process ends.
static void mark_background(const char *folder, const char *url) {
  write_line(folder, BACKGROUND_FILE, url);
  int file = open_in(folder, BACKGROUND_FILE, O_RDWR);
  if (file >= 0) {
    fcntl(file, F_SETLKW, &whole_file);
  }
}

void discovery_publish(const char *folder, const char *url, bool in_background) {
  if (in_background) {
    mark_background(folder, url);
  }
  if (!folder_is_local(folder)) {
    write_line(folder, HOST_FILE, this_host().text);
  }
  write_line(folder, URL_FILE, url);
}

void discovery_withdraw(const char *folder) {
  unlink(path_in(folder, URL_FILE).text);
  unlink(path_in(folder, HOST_FILE).text);
}

FileLine discovery_url(const char *folder) {
  return read_line(folder, URL_FILE);
}

FileLine discovery_other_host(const char *folder) {
  FileLine host = read_line(folder, HOST_FILE);
  return strcmp(host.text, this_host().text) == 0 ? (FileLine){""} : host;
}

FileLine discovery_last_background_url(const char *folder) {
  return read_line(folder, BACKGROUND_FILE);
}

void discovery_stop_background(const char *folder) {
  if (*discovery_other_host(folder).text) {
    return;
  }
  int file = open_in(folder, BACKGROUND_FILE, O_RDWR);
  if (file < 0) {
    return;
  }
  struct flock holder = whole_file;
  bool is_held = fcntl(file, F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
  // A process in another container has no id here.
  if (is_held && holder.l_pid > 0 && kill(holder.l_pid, SIGTERM) == 0) {
    LOG(LOG_INFO, "taking over from the daemon in the background");
    fcntl(file, F_SETLKW, &whole_file);
  }
  close(file);
}
