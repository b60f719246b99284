// What the rate and spiking networks share: weights from seven inputs to four outputs, a winner
// among the outputs, and a count of which sense made it win.
#pragma once

#include "arena/robot.h"

// Oja's rule settles at most here, under a teacher of a half.
#define WEIGHT_LIMIT 2

enum { DECIDED_BY_NEITHER, DECIDED_BY_LIGHT, DECIDED_BY_SOUND, DECIDED_BY_BOTH, DECIDERS };
enum { OFF_THE_GRID = GRID_SIDE * GRID_SIDE };

typedef struct {
  ArenaState arena;
  float weights[INPUTS][OUTPUTS];
  int32_t decider; // of the last move
} NetworkState;

// Moves counted by where the robot was, row by row, and by what decided them.
typedef int32_t DecisionCounts[OFF_THE_GRID + 1][DECIDERS];

#define NETWORK(member) ACROSS(NetworkState, member)[lane]

void network_add_fields(ArenaModel *model);
void network_start(ArenaState *state, float initial_weight);
bool network_check(const ArenaModel *model, const ArenaState *state, Error *error);

void network_write_decider(Sink *sink, const Model *model, const State *state);
void network_write_light_share(Sink *sink, const Model *model, const State *state);
void network_write_sound_share(Sink *sink, const Model *model, const State *state);
void network_write_agreement(Sink *sink, const Model *model, const State *state);
void network_write_taught_inputs(Sink *sink, const Model *model, const State *state);
void network_write_cell_decisions(Sink *sink, const Model *model, const State *state);
void network_write_dominance(Sink *sink, const Model *model, const State *state);

// clang-format off
#define NETWORK_READOUTS                                                                           \
  {"decider", network_write_decider, READOUT_OF_MOVE | READOUT_WORD,                               \
   "The sense that decided the last move: light, sound, both if they agreed, or null."},           \
  {"light_share", network_write_light_share, READOUT_MEASURE,                                      \
   "The share of the episode's decisions that light made, when sound disagreed or had no input."},          \
  {"sound_share", network_write_sound_share, READOUT_MEASURE,                                      \
   "The share of the episode's decisions that sound made, when light disagreed or had no input."},          \
  {"agreement", network_write_agreement, READOUT_MEASURE,                              \
   "The share of the episode's decisions in which both senses favoured the winner."},              \
  {"taught_inputs", network_write_taught_inputs, READOUT_MEASURE,                                \
   "How many of the seven inputs have their largest weight on the taught output."},                \
  {"cell_decisions", network_write_cell_decisions, READOUT_ON_REQUEST,                             \
   "Counts of decisions by the cell that the robot was in: {light, sound, agreement}, each a "     \
   "list of seven rows of seven columns."},                                                      \
  {"dominance", network_write_dominance, READOUT_ON_REQUEST,                                       \
   "cell_decisions as shares of each cell's decisions; null in a cell that has none."}
// clang-format on

KERNEL DecisionCounts *decision_counts(const ArenaModel *model, const ArenaState *state) {
  return (DecisionCounts *)((char *)state + model->decision_counts_at);
}

// The weights from each sense's active input to each output; zeros for a sense that has none.
typedef struct {
  float sound[OUTPUTS][LANES_MAX], light[OUTPUTS][LANES_MAX];
} Votes;

KERNEL float active_weight(Lanes lanes, size_t lane, int32_t first, int32_t count, int32_t active,
                           size_t output) {
  int32_t found = 0;
  UNROLLED for (int32_t i = 0; i < count; i++) {
    found |= pick(active == i, bits_of(NETWORK(weights[first + i][output])), 0);
  }
  return float_of(found);
}

KERNEL void network_vote(Lanes lanes, Votes *votes) {
  EACH_LANE {
    int32_t sound = ROBOT(sound_input);
    int32_t light = ROBOT(light_input);
    UNROLLED for (size_t output = 0; output < OUTPUTS; output++) {
      votes->sound[output][lane] = active_weight(lanes, lane, 0, SOUND_INPUTS, sound, output);
      votes->light[output][lane] =
          active_weight(lanes, lane, SOUND_INPUTS, LIGHT_INPUTS, light, output);
    }
  }
}

KERNEL int32_t robot_cell(Lanes lanes, size_t lane) {
  float per_metre = 1 / lanes.params->cell_size;
  float across = ROBOT(x) * per_metre + GRID_SIDE / 2.0f;
  float down = -ROBOT(y) * per_metre;
  float least = lesser(across, down);
  float most = greater(across, down);
  int32_t inside = (least >= 0) & (most < GRID_SIDE);
  return pick(inside, (int32_t)down * GRID_SIDE + (int32_t)across, OFF_THE_GRID);
}

// A tie goes to the first.
KERNEL int32_t strongest_output(Lanes lanes, size_t lane, const float *outputs) {
  int32_t winner = 0;
  float best = outputs[lane];
  UNROLLED for (int32_t output = 1; output < OUTPUTS; output++) {
    float level = outputs[output * lanes.width + lane];
    winner = pick(level > best, output, winner);
    best = greater(level, best);
  }
  return winner;
}

// The senses agree when each alone has its largest weight on the winner. Otherwise the one with
// more weight on the winner decided.
KERNEL int32_t deciding_sense(Lanes lanes, size_t lane, const Votes *votes, int32_t winner) {
  float sound_given = 0, light_given = 0, sound_most = 0, light_most = 0;
  UNROLLED for (int32_t output = 0; output < OUTPUTS; output++) {
    sound_given += only_if(winner == output, votes->sound[output][lane]);
    light_given += only_if(winner == output, votes->light[output][lane]);
    sound_most = greater(votes->sound[output][lane], sound_most);
    light_most = greater(votes->light[output][lane], light_most);
  }
  int32_t agree = (sound_given == sound_most) & (light_given == light_most);
  int32_t decider = pick(light_given > sound_given, DECIDED_BY_LIGHT, DECIDED_BY_SOUND);
  decider = pick(agree, DECIDED_BY_BOTH, decider);
  decider = pick(ROBOT(sound_input) == NO_INPUT, DECIDED_BY_LIGHT, decider);
  decider = pick(ROBOT(light_input) == NO_INPUT, DECIDED_BY_SOUND, decider);
  return pick(robot_is_due(lanes, lane), decider, DECIDED_BY_NEITHER);
}

// The winner takes all. `outputs` holds four levels across the lanes.
KERNEL void network_choose(Lanes lanes, const Votes *votes, const float *outputs, int32_t *chosen) {
  int32_t counter[LANES_MAX]; // its place in a DecisionCounts
  EACH_LANE {
    chosen[lane] = strongest_output(lanes, lane, outputs);
    counter[lane] = robot_cell(lanes, lane);
  }
  EACH_LANE {
    NETWORK(decider) = deciding_sense(lanes, lane, votes, chosen[lane]);
    counter[lane] = counter[lane] * DECIDERS + NETWORK(decider);
  }
  size_t offset = lanes.model->decision_counts_at; // read once: the counts might alias it
#pragma GCC unroll 8
  for (size_t lane = 0; lane < lanes.width; lane++) {
    if (lanes.states[lane]) {
      ((int32_t *)((char *)lanes.states[lane] + offset))[counter[lane]]++;
    }
  }
}
