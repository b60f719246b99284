// The network of Bowren, Pugh and Stanley, which needs no autopilot and never stops learning. Its
// autoencoder reads the rangefinders, and trains on the most novel readings so far. Noise in the
// output explores, and the modulation keeps what turned the robot along the wall ahead.
#include "learn/backprop.h"
#include "learn/hebb.h"
#include "learn/novelty.h"
#include "maze/layers/features.h"
#include "maze/layers/reconstruction.h"
#include "maze/layers/weights.h"

#include <string.h>

_Static_assert((int)RAYS_MAX <= BACKPROP_INPUTS_MAX, "the autoencoder must take every ray");

enum { WEIGHT_CAP_MAX = 1000, NOVELTY_MAX = 1000000 };

typedef enum { BUFFER_NOVELTY, BUFFER_QUEUE } BufferKind;

typedef struct {
  FeatureSource feature_source;
  BufferKind buffer;
  int32_t features, buffer_size, neighbours, samples_per_tick;
  float autoencoder_rate, hebb_rate, weight_cap, output_noise, weight_noise;

  const BackpropKernels *backprop;
  const NoveltyKernels *novelty;
  const HebbKernels *hebb;
  size_t count;     // of the output neuron's inputs
  size_t jitter_at; // the next turn's noise, from -1 to 1
  size_t random_at, weights_at, encoder_at, marks_at, samples_at, scores_at, radii_at;
  float growth[NOVELTY_CAPACITY_MAX + 1];
} Autonomous;

// Bounds the one tick that scores a whole buffer, in products of two samples and an input.
static const double scoring_work_max = 1e9;

#define ROW(member, type) PARAM(Autonomous, member, type)

static const char *const buffer_words[] = {"novelty", "queue", NULL};

static const Param params[] = {
    {ROW(feature_source, PARAM_CHOICE), FEATURES_LEARNED, .choices = feature_source_words,
     .meaning = "What the output neuron reads. The controls are features that stay random, and the "
                "raw rangefinders, which is Hebbian learning alone."},
    {ROW(features, PARAM_INTEGER), 5, 1, BACKPROP_FEATURES_MAX,
     .meaning = "Neurons between the rangefinders and the output."},
    {ROW(buffer, PARAM_CHOICE), BUFFER_NOVELTY, .choices = buffer_words,
     .meaning = "Whether the buffer keeps the most novel samples, or the latest."},
    {ROW(buffer_size, PARAM_INTEGER), 500, 2, NOVELTY_CAPACITY_MAX, .unit = "samples",
     .meaning = "How many samples of the rangefinders the buffer keeps."},
    {ROW(neighbours, PARAM_INTEGER), 20, 1, 1000, .unit = "samples",
     .meaning = "A sample's novelty is the sum of its distances to this many of the nearest."},
    {ROW(samples_per_tick, PARAM_INTEGER), 20, 1, 200, .live = true, .unit = "samples",
     .meaning =
         "How many samples are drawn from the buffer on each tick, to train the autoencoder."},
    {ROW(autoencoder_rate, PARAM_REAL), 0.1, 0, 1000, .live = true,
     .meaning = "The autoencoder's learning rate."},
    {ROW(hebb_rate, PARAM_REAL), 1, 0, 1000, .live = true,
     .meaning = "The learning rate of the modulated Hebbian rule."},
    {ROW(weight_cap, PARAM_REAL), 10, 0.001, WEIGHT_CAP_MAX, .live = true,
     .meaning = "The weights stay within this distance of zero."},
    {ROW(output_noise, PARAM_REAL), 0.1, 0, 1, .live = true,
     .meaning =
         "The most noise that is added to the output neuron's activation, which runs from 0 to 1."},
    {ROW(weight_noise, PARAM_REAL), 0.1, 0, 1000, .live = true,
     .meaning = "The most noise that is added to each Hebbian change of a weight."},
    {0},
};

static bool is_raw(const Autonomous *plan) {
  return plan->feature_source == FEATURES_RAW;
}

static double scoring_work(const Agent *agent) {
  const Autonomous *plan = agent->plan;
  return plan->buffer == BUFFER_NOVELTY
             ? plan->buffer_size * ((double)ray_sensors(agent).count + 20)
             : 0;
}

static void prepare_buffer(Agent *agent) {
  Autonomous *plan = agent->plan;
  Layout *layout = agent->layout;
  size_t size = (size_t)plan->buffer_size;
  size_t width = novelty_places(size);
  plan->neighbours =
      plan->neighbours < plan->buffer_size ? plan->neighbours : plan->buffer_size - 1;
  for (size_t count = 0; count <= size; count++) {
    plan->growth[count] = novelty_growth((size_t)plan->neighbours, count);
  }
  plan->marks_at = layout_reserve(layout, sizeof(BufferMarks));
  layout_add(layout,
             (Field){"samples_held", FIELD_I32, plan->marks_at + offsetof(BufferMarks, held),
                     .high = plan->buffer_size});
  layout_add(layout, (Field){"next_sample", FIELD_I32, plan->marks_at + offsetof(BufferMarks, next),
                             .high = plan->buffer_size - 1});
  plan->samples_at =
      agent_add_field(agent, (Field){"samples", FIELD_F32, .columns = size,
                                     .rows = ray_sensors(agent).count, .stride = width, .high = 1});
  plan->scores_at = agent_add_field(agent, (Field){"novelty_scores", FIELD_F32, .columns = size,
                                                   .stride = width, .high = NOVELTY_MAX});
  plan->radii_at = agent_add_field(agent, (Field){"novelty_radii", FIELD_F32, .columns = size,
                                                  .stride = width, .high = NOVELTY_MAX});
  agent->scratch_size =
      (width + (size_t)plan->samples_per_tick * lanes_padded(ray_sensors(agent).count)) *
      sizeof(float);
}

static bool prepare(Agent *agent, Error *error) {
  Autonomous *plan = agent->plan;
  settings_read(agent->settings, params, plan);
  plan->autoencoder_rate = unless_tiny(plan->autoencoder_rate);
  if (plan->buffer_size * scoring_work(agent) > scoring_work_max) {
    return FAIL(error, ERROR_LIMIT, "params.buffer_size",
                "scoring the buffer would take about %.2g steps (buffer_size x buffer_size x "
                "ray_count), and the limit is %.0g",
                plan->buffer_size * scoring_work(agent), scoring_work_max);
  }
  plan->backprop = SIMD_PICK(agent->simd, backprop_kernels);
  plan->novelty = SIMD_PICK(agent->simd, novelty_kernels);
  plan->hebb = SIMD_PICK(agent->simd, hebb_kernels);
  plan->count = is_raw(plan) ? ray_sensors(agent).count : (size_t)plan->features;

  plan->random_at =
      agent_add_field(agent, (Field){"random", FIELD_U32, .columns = 4, .high = UINT32_MAX});
  plan->jitter_at = agent_add_field(agent, (Field){"jitter", FIELD_F32, .low = -1, .high = 1});
  plan->weights_at = weights_add(agent, is_raw(plan) ? "ray_weights" : "feature_weights", 0,
                                 plan->count, WEIGHT_CAP_MAX);
  if (!is_raw(plan)) {
    plan->encoder_at = weights_add(agent, "ray_encoder_weights", plan->count,
                                   ray_sensors(agent).count, WEIGHT_CAP_MAX);
  }
  if (plan->feature_source == FEATURES_LEARNED) {
    prepare_buffer(agent);
  }
  return true;
}

static Random *random_of(const Autonomous *plan, State *state) {
  return (Random *)bytes_at(state, plan->random_at);
}

static Backprop encoder(const Agent *agent, const State *state) {
  const Autonomous *plan = agent->plan;
  return (Backprop){ray_sensors(agent).count, is_raw(plan) ? 0 : plan->count,
                    floats_at(state, plan->encoder_at)};
}

// Glorot and Bengio's range for the first weights of a layer.
static float first_weight(size_t inputs, size_t outputs) {
  return sqrtf(6 / (float)(inputs + outputs));
}

static void start(const Agent *agent, State *state, const GivenNetwork *given, void *scratch) {
  (void)given;
  (void)scratch;
  const Autonomous *plan = agent->plan;
  uint64_t seed = (uint64_t)state->seed;
  *random_of(plan, state) = random_stream(seed, "exploration");
  Random random = random_stream(seed, "output weights");
  weights_draw(floats_at(state, plan->weights_at), plan->count, first_weight(plan->count, 1),
               &random);
  random = random_stream(seed, "encoder weights");
  Backprop coder = encoder(agent, state);
  for (size_t feature = 0; feature < coder.features; feature++) {
    weights_draw(coder.weights + feature * lanes_padded(coder.inputs), coder.inputs,
                 first_weight(coder.inputs, coder.features), &random);
  }
}

static void refresh(const Agent *agent, State *state) {
  const Autonomous *plan = agent->plan;
  Backprop coder = encoder(agent, state);
  weights_tidy(floats_at(state, plan->weights_at), plan->count, plan->weight_cap);
  weights_tidy(coder.weights, coder.features * lanes_padded(coder.inputs), plan->weight_cap);
}

// What the output neuron reads, padded with zeros: `observation` itself, or `features` once filled.
static const float *encode(const Agent *agent, const State *state, const float *observation,
                           float features[BACKPROP_FEATURES_MAX]) {
  const Autonomous *plan = agent->plan;
  if (is_raw(plan)) {
    return observation;
  }
  Backprop coder = encoder(agent, state);
  plan->backprop->encode(&coder, observation, features);
  return features;
}

static bool act(const Agent *agent, State *state, const float *observation, float *action,
                void *scratch) {
  (void)scratch;
  const Autonomous *plan = agent->plan;
  float features[BACKPROP_FEATURES_MAX];
  float turn =
      plan->hebb->output(floats_at(state, plan->weights_at),
                         encode(agent, state, observation, features), lanes_padded(plan->count));
  *action = clamp(turn + 2 * plan->output_noise * *floats_at(state, plan->jitter_at), -1, 1);
  return true;
}

static void reinforce(const Agent *agent, State *state, const Step *step, Random *random) {
  const Autonomous *plan = agent->plan;
  float features[BACKPROP_FEATURES_MAX];
  float *weights = floats_at(state, plan->weights_at);
  for (size_t i = 0; i < plan->count; i++) {
    weights[i] += random_between(random, -plan->weight_noise, plan->weight_noise);
  }
  plan->hebb->learn(
      weights, encode(agent, state, step->observation, features), lanes_padded(plan->count),
      &(HebbRule){1, 0, plan->weight_cap},
      unless_tiny(plan->hebb_rate * step->signals[SIGNAL_MODULATION] * step->action[0]));
}

static void train(const Agent *agent, State *state, const float *observation, Random *random,
                  float *scratch) {
  const Autonomous *plan = agent->plan;
  NoveltyBuffer buffer = {ray_sensors(agent).count,
                          (size_t)plan->buffer_size,
                          (size_t)plan->neighbours,
                          plan->growth,
                          (BufferMarks *)bytes_at(state, plan->marks_at),
                          floats_at(state, plan->samples_at),
                          floats_at(state, plan->scores_at),
                          floats_at(state, plan->radii_at),
                          scratch};
  if (plan->buffer == BUFFER_NOVELTY) {
    plan->novelty->offer(&buffer, observation);
  } else {
    plan->novelty->enqueue(&buffer, observation);
  }

  int32_t held = buffer.marks->held;
  size_t count = (size_t)(held < plan->samples_per_tick ? held : plan->samples_per_tick);
  size_t places = novelty_places(buffer.capacity);
  size_t width = lanes_padded(buffer.inputs);
  float *drawn = memset(scratch + places, 0, count * width * sizeof *drawn);
  for (size_t row = 0; row < count; row++) {
    const float *sample = buffer.samples + random_below(random, (uint32_t)held);
    for (size_t input = 0; input < buffer.inputs; input++) {
      drawn[row * width + input] = sample[input * places];
    }
  }
  Backprop coder = encoder(agent, state);
  plan->backprop->train(&coder, drawn, count, plan->autoencoder_rate, plan->weight_cap);
}

static bool learn(const Agent *agent, State *state, const Step *step, void *scratch) {
  const Autonomous *plan = agent->plan;
  Random *random = random_of(plan, state);
  if (step->signals[SIGNAL_MODULATION] != 0) {
    reinforce(agent, state, step, random);
  }
  if (plan->feature_source == FEATURES_LEARNED) {
    train(agent, state, step->observation, random, scratch);
  }
  *floats_at(state, plan->jitter_at) = random_between(random, -1, 1);
  return true;
}

static double cost(const Agent *agent, const State *state, int64_t ticks, int64_t training) {
  (void)training;
  const Autonomous *plan = agent->plan;
  double row = 2 + 0.2 * (double)lanes_padded(ray_sensors(agent).count);
  double tick = 50 + (is_raw(plan) ? row : 2 * row * plan->features);
  if (plan->feature_source != FEATURES_LEARNED) {
    return (double)ticks * tick;
  }
  // The tick that fills the buffer scores all of it.
  double scoring = 0.05 * scoring_work(agent);
  int32_t room = plan->buffer_size - ((BufferMarks *)bytes_at(state, plan->marks_at))->held;
  tick += plan->samples_per_tick * (30 + 0.75 * row * plan->features) + 2 * scoring;
  return (double)ticks * tick + (room > 0 && ticks >= room ? plan->buffer_size * scoring : 0);
}

static void write_features(Sink *sink, const Model *model, const State *state) {
  const Agent *agent = &model->agent;
  const Autonomous *plan = agent->plan;
  float features[BACKPROP_FEATURES_MAX];
  const float *observation = agent_observation(agent, state);
  sink_reals(sink, encode(agent, state, observation, features), plan->count);
}

static void reconstruct(const Agent *agent, const State *state, Reconstruction *result) {
  const Autonomous *plan = agent->plan;
  if (is_raw(plan)) {
    return;
  }
  float features[BACKPROP_FEATURES_MAX];
  Backprop coder = encoder(agent, state);
  result->count = coder.inputs;
  memcpy(result->inputs, agent_observation(agent, state), coder.inputs * sizeof(float));
  plan->backprop->decode(&coder, encode(agent, state, result->inputs, features), result->rebuilt);
}

RECONSTRUCTION_WRITERS(reconstruct)

static const Readout readouts[] = {
    FEATURES_READOUT(write_features),
    {"ray_reconstruction", write_reconstruction, 0,
     "The rangefinders' activations as the autoencoder rebuilds them; null for raw features."},
    {"reconstruction_error", write_reconstruction_error, 0,
     "The mean absolute difference between ray_reconstruction and the rangefinders' activations."},
    {0},
};

const Controller maze_raahn_autonomous = {
    .name = "raahn_autonomous",
    .summary = "Learns to drive from the first tick, with no autopilot, from features of "
               "its most novel rangefinder readings.",
    .params = (const Param *const[]){params, NULL},
    .defaults = (const ParamDefault[]){{"train_ticks", 0},
                                       {"on_contact", CONTACT_SLIDE},
                                       {"ray_length", 350},
                                       {"modulation_source", MODULATION_WALL_ANGLE},
                                       {0}},
    .readouts = readouts,
    .needs = "rays",
    .wants_padding = true,
    .act_is_pure = true,
    .plan_size = sizeof(Autonomous),
    .prepare = prepare,
    .start = start,
    .refresh = refresh,
    .act = act,
    .learn = learn,
    .cost = cost,
};
