#include "sessions/command.h"

#include <string.h>

// Stored little-endian after a byte for the kind. A change is its text and a NUL. A step has only
// its action's values up to the last that is not zero, and at least one. How many more than one
// that is stands in the high half of the first byte.
enum { KIND_BITS = 4, KIND_MASK = (1 << KIND_BITS) - 1 };

typedef struct __attribute__((packed)) {
  uint32_t ticks;
  Action action;
} StoredStep;

typedef struct __attribute__((packed)) {
  uint64_t seed;
  uint8_t keep_weights;
} StoredReset;

static size_t stored_values(const Action *action) {
  size_t count = ACTION_MAX;
  while (count > 1 && action->values[count - 1] == 0) {
    count--;
  }
  return count;
}

static size_t step_size(size_t values) {
  return 1 + offsetof(StoredStep, action) + values * sizeof(float);
}

size_t command_size(const Command *command) {
  switch (command->kind) {
  case COMMAND_STEP:
    return step_size(stored_values(&command->action));
  case COMMAND_RESET:
    return 1 + sizeof(StoredReset);
  default:
    return 1 + strlen(command->change) + 1;
  }
}

void command_encode(const Command *command, uint8_t *bytes) {
  bytes[0] = (uint8_t)command->kind;
  if (command->kind == COMMAND_STEP) {
    uint32_t ticks = (uint32_t)command->ticks;
    size_t values = stored_values(&command->action);
    bytes[0] |= (uint8_t)((values - 1) << KIND_BITS);
    memcpy(bytes + 1, &ticks, sizeof ticks);
    for (size_t i = 0; i < values; i++) {
      memcpy(bytes + step_size(i), &command->action.values[i], sizeof(float));
    }
  } else if (command->kind == COMMAND_RESET) {
    StoredReset reset = {command->seed, command->keep_weights};
    memcpy(bytes + 1, &reset, sizeof reset);
  } else {
    memcpy(bytes + 1, command->change, strlen(command->change) + 1);
  }
}

static size_t decode_step(Command *command, const uint8_t *bytes, size_t size) {
  size_t values = (size_t)(bytes[0] >> KIND_BITS) + 1;
  if (values > ACTION_MAX || size < step_size(values)) {
    return 0;
  }
  StoredStep step = {0};
  memcpy(&step, bytes + 1, step_size(values) - 1);
  *command = (Command){COMMAND_STEP, .ticks = step.ticks, .action = step.action};
  return stored_values(&command->action) == values ? step_size(values) : 0;
}

size_t command_decode(Command *command, const uint8_t *bytes, size_t size) {
  const uint8_t *body = bytes + 1;
  if ((bytes[0] & KIND_MASK) == COMMAND_STEP) {
    return decode_step(command, bytes, size);
  }
  if (bytes[0] == COMMAND_RESET && size > sizeof(StoredReset)) {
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
  if (first->kind != COMMAND_STEP || second->kind != COMMAND_STEP ||
      first->ticks + second->ticks > INT32_MAX) {
    return false;
  }
  for (size_t i = 0; i < ACTION_MAX; i++) {
    if (first->action.values[i] != second->action.values[i]) {
      return false;
    }
  }
  first->ticks += second->ticks;
  return true;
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
