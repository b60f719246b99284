#include "arena/network.h"

#include "arena/senses.h"

void network_add_fields(ArenaModel *model) {
  Layout *layout = &model->base.layout;
  model->decision_counts_at = layout_reserve(layout, sizeof(DecisionCounts));
  layout_add(layout, (Field){"weights", FIELD_F32, offsetof(NetworkState, weights), OUTPUTS, INPUTS,
                             .high = WEIGHT_LIMIT, .learned = true});
  layout_add(layout,
             (Field){"decider", FIELD_I32, offsetof(NetworkState, decider), .high = DECIDERS - 1});
  layout_add(layout, (Field){"tally", FIELD_I32, model->decision_counts_at, DECIDERS,
                             OFF_THE_GRID + 1, .high = MOVES_MAX});
}

void network_start(ArenaState *state, float initial_weight) {
  NetworkState *network = (NetworkState *)state;
  Random random = random_stream((uint64_t)state->base.seed, "weights");
  for (size_t input = 0; input < INPUTS; input++) {
    for (size_t output = 0; output < OUTPUTS; output++) {
      network->weights[input][output] = initial_weight * random_unit(&random);
    }
  }
}

static int32_t decisions(const int32_t counts[DECIDERS]) {
  return counts[DECIDED_BY_LIGHT] + counts[DECIDED_BY_SOUND] + counts[DECIDED_BY_BOTH];
}

static void count_everywhere(const ArenaModel *model, const ArenaState *state,
                             int32_t totals[DECIDERS]) {
  DecisionCounts *counts = decision_counts(model, state);
  for (size_t cell = 0; cell <= OFF_THE_GRID; cell++) {
    for (size_t decider = 0; decider < DECIDERS; decider++) {
      totals[decider] += (*counts)[cell][decider];
    }
  }
}

bool network_check(const ArenaModel *model, const ArenaState *state, Error *error) {
  int32_t totals[DECIDERS] = {0};
  count_everywhere(model, state, totals);
  int32_t counted = decisions(totals) + totals[DECIDED_BY_NEITHER];
  return counted <= state->moves ||
         FAIL(error, ERROR_INVALID, "", "the state's tally counts %d moves, but it has made %d",
              counted, state->moves);
}

void network_write_decider(Sink *sink, const Model *model, const State *state) {
  (void)model;
  static const char *const words[DECIDERS] = {NULL, "light", "sound", "both"};
  sink_word(sink, words[((const NetworkState *)state)->decider]);
}

static void write_count(Sink *sink, const int32_t counts[DECIDERS], int32_t decider) {
  sink_integer(sink, counts[decider]);
}

static void write_share(Sink *sink, const int32_t counts[DECIDERS], int32_t decider) {
  if (decisions(counts) == 0) {
    sink_word(sink, NULL);
  } else {
    sink_real(sink, (float)counts[decider] / (float)decisions(counts));
  }
}

static void write_overall_share(Sink *sink, const Model *model, const State *state,
                                int32_t decider) {
  int32_t totals[DECIDERS] = {0};
  count_everywhere((const ArenaModel *)model, (const ArenaState *)state, totals);
  write_share(sink, totals, decider);
}

void network_write_light_share(Sink *sink, const Model *model, const State *state) {
  write_overall_share(sink, model, state, DECIDED_BY_LIGHT);
}

void network_write_sound_share(Sink *sink, const Model *model, const State *state) {
  write_overall_share(sink, model, state, DECIDED_BY_SOUND);
}

void network_write_agreement(Sink *sink, const Model *model, const State *state) {
  write_overall_share(sink, model, state, DECIDED_BY_BOTH);
}

void network_write_taught_inputs(Sink *sink, const Model *model, const State *state) {
  (void)model;
  int64_t matched = 0;
  for (int32_t input = 0; input < INPUTS; input++) {
    const float *weights = ((const NetworkState *)state)->weights[input];
    int32_t beaten = 0;
    for (size_t output = 0; output < OUTPUTS; output++) {
      beaten += weights[output] < weights[taught_output(input)];
    }
    matched += beaten == OUTPUTS - 1;
  }
  sink_integer(sink, matched);
}

static void write_cells(Sink *sink, const Model *model, const State *state,
                        void (*write)(Sink *, const int32_t *, int32_t)) {
  static const char *const keys[DECIDERS] = {NULL, "light", "sound", "agreement"};
  DecisionCounts *counts = decision_counts((const ArenaModel *)model, (const ArenaState *)state);
  sink_open_object(sink);
  for (int32_t decider = DECIDED_BY_LIGHT; decider < DECIDERS; decider++) {
    sink_open_list(sink_at(sink, keys[decider]));
    for (size_t row = 0; row < GRID_SIDE; row++) {
      sink_open_list(sink);
      for (size_t column = 0; column < GRID_SIDE; column++) {
        write(sink, (*counts)[row * GRID_SIDE + column], decider);
      }
      sink_close_list(sink);
    }
    sink_close_list(sink);
  }
  sink_close_object(sink);
}

void network_write_cell_decisions(Sink *sink, const Model *model, const State *state) {
  write_cells(sink, model, state, write_count);
}

void network_write_dominance(Sink *sink, const Model *model, const State *state) {
  write_cells(sink, model, state, write_share);
}
