// The paper's feedforward rate network, which learns by Oja's rule.
#include "arena/fused.h"
#include "arena/network.h"
#include "learn/oja.h"

typedef struct {
  ArenaModel arena;
  bool learning;
  float learning_rate, initial_weight;
} RateModel;

typedef struct {
  NetworkState network;
  float drives[OUTPUTS]; // the outputs of the last move, before squashing
} RateState;

#define RATE(member) ACROSS(RateState, member)[lane]

// The logistic function from 0 to 2 WEIGHT_LIMIT, to a float's precision: Lambert's continued
// fraction for tanh, cut at seven terms.
KERNEL float squash(float drive) {
  float x = drive / 2;
  float x2 = x * x;
  return 0.5f + 0.5f * x * (135135 + x2 * (17325 + x2 * (378 + x2))) /
                    (135135 + x2 * (62370 + x2 * (3150 + x2 * 28)));
}

// The outputs that learning sees: the teacher's, or else the network's own. With no input, none.
KERNEL void learning_outputs(Lanes lanes, float outputs[OUTPUTS][LANES_MAX]) {
  if (lanes.params->teacher) {
    EACH_LANE {
      UNROLLED for (int32_t output = 0; output < OUTPUTS; output++) {
        outputs[output][lane] = teacher_level(lanes, lane, output);
      }
    }
    return;
  }
  EACH_LANE {
    int32_t silent = (ROBOT(sound_input) == NO_INPUT) & (ROBOT(light_input) == NO_INPUT);
    UNROLLED for (int32_t output = 0; output < OUTPUTS; output++) {
      outputs[output][lane] = only_if(!silent, squash(RATE(drives[output])));
    }
  }
}

KERNEL void learn(Lanes lanes, float rate) {
  float outputs[OUTPUTS][LANES_MAX];
  learning_outputs(lanes, outputs);
  EACH_LANE {
    UNROLLED for (int32_t input = 0; input < INPUTS; input++) {
      float level = input_level(lanes, lane, input);
      UNROLLED for (int32_t output = 0; output < OUTPUTS; output++) {
        float *weight = &NETWORK(weights[input][output]);
        *weight = oja_step(*weight, level, outputs[output][lane], rate);
      }
    }
  }
}

KERNEL void think(Lanes lanes, int32_t first, int32_t last, int32_t *chosen) {
  (void)first, (void)last;
  const RateModel *model = (const RateModel *)lanes.model;
  Votes votes;
  network_vote(lanes, &votes);
  EACH_LANE {
    UNROLLED for (int32_t output = 0; output < OUTPUTS; output++) {
      RATE(drives[output]) = votes.sound[output][lane] + votes.light[output][lane];
    }
  }
  network_choose(lanes, &votes, ACROSS(RateState, drives[0]), chosen); // squashing keeps the order
  if (model->learning) {
    learn(lanes, model->learning_rate);
  }
}

ARENA_KERNEL(arena_fnn_kernel);

#if COMPILED_ONCE

static const Param params[] = {
    {PARAM(RateModel, learning, PARAM_BOOLEAN), .default_value = 1, .high = 1, .live = true,
     .source = SOURCE_PAPER, .meaning = "Whether the weights change. False freezes them."},
    {PARAM(RateModel, learning_rate, PARAM_REAL), .default_value = 0.0016, .high = 0.5,
     .live = true, .source = SOURCE_FITTED,
     .meaning = "The rate of Oja's rule. Fitted to the map of success with both senses."},
    {PARAM(RateModel, initial_weight, PARAM_REAL), .default_value = 0.04, .high = WEIGHT_LIMIT,
     .source = SOURCE_FITTED,
     .meaning =
         "Weights start at uniform random values from 0 to this. Fitted with learning_rate."},
    {0},
};

static void prepare(ArenaModel *model) {
  arena_params_read(&model->base.spec.settings, params, model);
  network_add_fields(model);
  layout_add(&model->base.layout, (Field){"drives", FIELD_F32, offsetof(RateState, drives), OUTPUTS,
                                          .high = 2 * WEIGHT_LIMIT});
}

static void start(const ArenaModel *model, ArenaState *state) {
  network_start(state, ((const RateModel *)model)->initial_weight);
}

static void write_outputs(Sink *sink, const Model *model, const State *state) {
  (void)model;
  float outputs[OUTPUTS];
  for (size_t output = 0; output < OUTPUTS; output++) {
    outputs[output] = squash(((const RateState *)state)->drives[output]);
  }
  sink_reals(sink, outputs, OUTPUTS);
}

static const Readout readouts[] = {
    {"outputs", write_outputs, READOUT_OF_MOVE,
     "The four outputs that chose the last move, from 0 to 1."},
    NETWORK_READOUTS,
    {0},
};

const ArenaController arena_fnn = {
    {.name = "fnn",
     .summary = "The paper's rate network, which learns from a teacher by Oja's rule.",
     .params = (const Param *const[]){params, NULL},
     .readouts = readouts},
    .model_size = sizeof(RateModel),
    .state_size = sizeof(RateState),
    .ticks_per_move = 1,
    .tick_nanoseconds = 90,
    .kernel = arena_fnn_kernel,
    .prepare = prepare,
    .start = start,
    .check = network_check,
};

#endif
