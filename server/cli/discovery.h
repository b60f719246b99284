// The files in a data folder by which programs find its daemon, and take turns to start one.
//
//   url         where the daemon listens, while it does
//   host        the machine that it is on, if other machines may see the folder
//   background  where the last daemon that `hebbd start` ran listened; locked while that one runs
//   .starting   locked by whoever is starting a daemon
#pragma once

#include "base/error.h"

typedef struct {
  char text[256]; // empty if there is none
} FileLine;

// Waits for the right to start a daemon. Returns a descriptor that holds it, or -1.
int discovery_lock_start(const char *folder);

// For the daemon that holds the store.
void discovery_publish(const char *folder, const char *url, bool in_background);
void discovery_withdraw(const char *folder);

// These two mean something only while the store is in use, since a crash leaves them behind.
FileLine discovery_url(const char *folder);
FileLine discovery_other_host(const char *folder);

FileLine discovery_last_background_url(const char *folder);
// Stops the folder's background daemon, if it has one on this machine, and waits for its end.
void discovery_stop_background(const char *folder);

// Whether the folder is on a disk of this machine's own.
bool folder_is_local(const char *folder);
