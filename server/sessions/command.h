// The three things that can happen to a session, and their stored form. A session is a pure
// function of where it started and these.
#pragma once

#include "base/controller.h"
#include "store/history.h"

typedef enum { COMMAND_STEP = 1, COMMAND_RESET = 2, COMMAND_CHANGE = 3 } CommandKind;

typedef struct {
  CommandKind kind;
  int64_t ticks; // of a step: at most INT32_MAX
  Action action;
  uint64_t seed; // of a reset
  bool keep_weights;
  const char *change; // JSON, as change_resolve gives it
} Command;

size_t command_size(const Command *command);
void command_encode(const Command *command, uint8_t *bytes);
// Returns the bytes read, or 0 if they are no command. A change points into `bytes`.
size_t command_decode(Command *command, const uint8_t *bytes, size_t size);

// Makes `first` stand for both, if they are steps with the same action.
bool command_absorb(Command *first, const Command *second);

// Drops the commands from `until` on, and returns where the rest lead.
Moment commands_cut(CommandRun *run, Moment until);
