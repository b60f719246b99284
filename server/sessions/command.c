#include "sessions/command.h"

#include <string.h>

// Stored little-endian after a byte for the kind. A change is its text and a NUL.
typedef struct __attribute__((packed)) {
  uint32_t ticks;
  float action;
} StoredStep;

typedef struct __attribute__((packed)) {
  uint64_t seed;
  uint8_t keep_weights;
} StoredReset;

size_t command_size(const Command *command) {
  switch (command->kind) {
  case COMMAND_STEP:
    return 1 + sizeof(StoredStep);
  case COMMAND_RESET:
    return 1 + sizeof(StoredReset);
  default:
    return 1 + strlen(command->change) + 1;
  }
}

void command_encode(const Command *command, uint8_t *bytes) {
  StoredStep step = {(uint32_t)command->ticks, command->action};
  StoredReset reset = {command->seed, command->keep_weights};
  const void *bodies[] = {
      [COMMAND_STEP] = &step, [COMMAND_RESET] = &reset, [COMMAND_CHANGE] = command->change};
  bytes[0] = (uint8_t)command->kind;
  memcpy(bytes + 1, bodies[command->kind], command_size(command) - 1);
}

size_t command_decode(Command *command, const uint8_t *bytes, size_t size) {
  const uint8_t *body = bytes + 1;
  if (bytes[0] == COMMAND_STEP && size > sizeof(StoredStep)) {
    const StoredStep *step = (const StoredStep *)body;
    *command = (Command){COMMAND_STEP, .ticks = step->ticks, .action = step->action};
  } else if (bytes[0] == COMMAND_RESET && size > sizeof(StoredReset)) {
    const StoredReset *reset = (const StoredReset *)body;
    *command = (Command){COMMAND_RESET, .seed = reset->seed, .keep_weights = reset->keep_weights};
  } else if (bytes[0] == COMMAND_CHANGE && memchr(body, '\0', size - 1)) {
    *command = (Command){COMMAND_CHANGE, .change = (const char *)body};
  } else {
    return 0;
  }
  return command_size(command);
}

bool command_absorb(Command *first, const Command *second) {
  bool alike = first->kind == COMMAND_STEP && second->kind == COMMAND_STEP &&
               first->action == second->action && first->ticks + second->ticks <= INT32_MAX;
  first->ticks += alike ? second->ticks : 0;
  return alike;
}

Moment commands_cut(CommandRun *run, Moment until) {
  Moment at = run->at;
  size_t kept = 0;
  Command command;
  while (moment_before(at, until) && kept < run->size &&
         command_decode(&command, run->bytes + kept, run->size - kept)) {
    if (command.kind == COMMAND_STEP && command.ticks > until.tick - at.tick) {
      command.ticks = until.tick - at.tick;
      command_encode(&command, run->bytes + kept);
    }
    at.tick += command.kind == COMMAND_RESET ? 1 : command.ticks;
    at.changes += command.kind == COMMAND_CHANGE;
    kept += command_size(&command);
  }
  run->size = kept;
  return at;
}
