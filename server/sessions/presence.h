// Whether a connection is still there, for the temporary sessions that last as long as it does.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct {
  size_t holders;
  bool ended;
  uint64_t ended_at; // in the loop's milliseconds
} Presence;

static inline Presence *presence_hold(Presence *presence) {
  if (presence) {
    presence->holders++;
  }
  return presence;
}

static inline void presence_release(Presence *presence) {
  if (presence && --presence->holders == 0) {
    free(presence);
  }
}
