// Learns the route from the autopilot alone, as an ant does. A winner-take-all autoencoder keeps
// the views along the way, and eligibility traces tie each to the turns that followed it. On its
// own the robot glances to both sides, and steers by the view that is most familiar.
#include "learn/prototypes.h"
#include "maze/layers/features.h"
#include "maze/layers/guide.h"
#include "maze/layers/reconstruction.h"
#include "maze/layers/weights.h"

#include <string.h>

enum { GLANCES_MAX = 8, VIEW_MAX = CRUMB_RINGS * CRUMB_SLICES_MAX };
_Static_assert((int)VIEW_MAX <= PROTOTYPE_INPUTS_MAX, "a view must fit a prototype");

typedef struct {
  OutputLayer output;
  Guide guide;
  int32_t features, glances;
  float autoencoder_rate, vigilance, softness, blur, trace_ticks, full_aim;

  const PrototypeKernels *kernels;
  size_t slices; // of a ring of crumb sensors
  float slices_per_radian, hundredths_per_crumb, full_turn;
  size_t weights_at, squares_at;
} Tracer;

#define ROW(member, type) PARAM(Tracer, member, type)

static const Param params[] = {
    {ROW(features, PARAM_INTEGER), 512, 1, FEATURES_MAX, .source = SOURCE_FITTED,
     .meaning = "How many views the autoencoder can keep. A longer route needs more." FITTED},
    {ROW(autoencoder_rate, PARAM_REAL), 0.01, 0, 1, .live = true, .source = SOURCE_FITTED,
     .meaning = "How far the winning feature moves toward the view." FITTED},
    {ROW(vigilance, PARAM_REAL), 0.28, 0, 100, .live = true, .source = SOURCE_FITTED,
     .meaning = "A view that is further than this from every feature is stored in an unused "
                "feature." FITTED},
    {ROW(softness, PARAM_REAL), 0.27, 0.001, 100, .live = true, .source = SOURCE_FITTED,
     .meaning =
         "A feature's activation, relative to the nearest feature's, is (1 - d / softness)^16. "
         "Here d is its squared distance from the view, minus that of the nearest feature." FITTED},
    {ROW(blur, PARAM_REAL), 0.5, 0, 1, .live = true, .source = SOURCE_FITTED,
     .meaning = "How much of each neighbouring crumb sensor is mixed into a sensor's reading, to "
                "make a view." FITTED},
    {ROW(glances, PARAM_INTEGER), 2, 0, GLANCES_MAX, .live = true, .unit = "slices",
     .source = SOURCE_FITTED,
     .meaning = "How far the view is shifted to each side in search of a familiar one." FITTED},
    {ROW(trace_ticks, PARAM_REAL), 50, 1, 100000, .live = true, .unit = "ticks",
     .source = SOURCE_FITTED,
     .meaning = "How long an eligibility trace lasts. At 1 there is none." FITTED},
    {ROW(full_aim, PARAM_REAL), 20, 0.001, 360, .live = true, .unit = "degrees",
     .source = SOURCE_FITTED,
     .meaning = "The guide neuron's output is tanh(the turn that it expects / this)." FITTED},
    {0},
};

static bool is_raw(const Tracer *tracer) {
  return tracer->guide.feature_source == FEATURES_RAW;
}

static bool prepare(Agent *agent, Error *error) {
  (void)error;
  Tracer *tracer = agent->plan;
  settings_read(agent->settings, params, tracer);
  settings_read(agent->settings, guide_params, &tracer->guide);
  tracer->blur = unless_tiny(tracer->blur);
  tracer->slices = (size_t)agent_setting(agent, "crumb_slices");
  tracer->slices_per_radian =
      crumb_slices_per_radian((int32_t)tracer->slices, (float)agent_setting(agent, "crumb_spread"));
  tracer->hundredths_per_crumb = 100 / (float)agent_setting(agent, "crumb_cap");
  tracer->full_turn = (float)agent_setting(agent, "turn_rate") * RADIANS_PER_DEGREE;
  size_t inputs = crumb_sensors(agent).count;
  size_t features = is_raw(tracer) ? inputs : (size_t)tracer->features;
  output_prepare(agent, 0, NULL);
  guide_prepare(agent, &tracer->guide, features, is_raw(tracer));
  if (!is_raw(tracer)) {
    tracer->kernels = SIMD_PICK(agent->simd, prototype_kernels);
    tracer->weights_at =
        weights_add(agent, "encoder_weights", inputs, features, AUTOENCODER_WEIGHT_MAX);
    tracer->squares_at = agent_add_cache(agent, features);
  }
  return true;
}

static Prototypes prototypes(const Agent *agent, const State *state) {
  const Tracer *tracer = agent->plan;
  return (Prototypes){crumb_sensors(agent).count, tracer->guide.count,
                      floats_at(state, tracer->weights_at), floats_at(state, tracer->squares_at)};
}

// The blurred crumb sensors, as they would be with the robot turned `glance` slices to the left.
// What it cannot now see is empty.
static void look(const Agent *agent, const float *crumbs, int32_t glance, float *view) {
  enum { MARGIN = GLANCES_MAX + 1 };
  const Tracer *tracer = agent->plan;
  size_t slices = tracer->slices;
  float own = 1 / (1 + 2 * tracer->blur);
  float beside = tracer->blur * own;
  float ring[MARGIN + CRUMB_SLICES_MAX + MARGIN] = {0};
  const float *seen = ring + MARGIN - glance;
  for (size_t first = 0; first < crumb_sensors(agent).count; first += slices) {
    memcpy(ring + MARGIN, crumbs + first, slices * sizeof *ring);
    for (size_t slice = 0; slice < slices; slice++) {
      const float *at = seen + slice;
      view[first + slice] = own * at[0] + beside * (at[-1] + at[1]);
    }
  }
}

static const float *crumbs_now(const Agent *agent, const State *state) {
  return agent_observation(agent, state) + crumb_sensors(agent).first;
}

// Each is a view of crumbs strewn as thickly as on a generated track.
static void draw_prototypes(const Agent *agent, State *state) {
  const Tracer *tracer = agent->plan;
  Prototypes coder = prototypes(agent, state);
  Random random = random_stream((uint64_t)state->seed, "encoder weights");
  for (size_t feature = 0; feature < coder.features; feature++) {
    float crumbs[VIEW_MAX];
    float view[VIEW_MAX];
    for (size_t input = 0; input < coder.inputs; input++) {
      crumbs[input] = random_below(&random, 4) == 0 ? tracer->hundredths_per_crumb / 100 : 0;
    }
    look(agent, crumbs, 0, view);
    prototypes_learn(&coder, feature, view, 1);
  }
}

static void start(const Agent *agent, State *state, const GivenNetwork *given, void *scratch) {
  const Tracer *tracer = agent->plan;
  output_start(agent, state, given, scratch);
  if (tracer->guide.feature_source == FEATURES_RANDOM) {
    draw_prototypes(agent, state);
  }
}

static void refresh(const Agent *agent, State *state) {
  const Tracer *tracer = agent->plan;
  output_refresh(agent, state);
  guide_refresh(&tracer->guide, state);
  if (!is_raw(tracer)) {
    Prototypes coder = prototypes(agent, state);
    weights_tidy(coder.weights, coder.inputs * tracer->guide.width, AUTOENCODER_WEIGHT_MAX);
    prototypes_refresh(&coder);
  }
}

// Returns how novel the view is: its squared distance from the nearest prototype.
static float encode(const Agent *agent, const State *state, const float *crumbs, int32_t glance,
                    float *features) {
  const Tracer *tracer = agent->plan;
  if (is_raw(tracer)) {
    memset(features, 0, tracer->guide.width * sizeof *features);
    look(agent, crumbs, glance, features);
    guide_centre(&tracer->guide, state, features);
    return 0;
  }
  float view[VIEW_MAX];
  look(agent, crumbs, glance, view);
  Prototypes coder = prototypes(agent, state);
  float least = tracer->kernels->compare(&coder, view, features);
  tracer->kernels->compete(features, tracer->guide.width, least, tracer->softness);
  return least;
}

// The turn that it expects, in radians. Each glance gives its own angle plus the turn that followed
// views like it, and they compete as features do. Raw sensors cannot say what is familiar.
static float aim(const Agent *agent, const State *state, const float *crumbs) {
  const Tracer *tracer = agent->plan;
  int32_t glances = is_raw(tracer) ? 0 : tracer->glances;
  float novelty[2 * GLANCES_MAX + 1];
  float turns[2 * GLANCES_MAX + 1];
  float least = INFINITY;
  for (int32_t i = 0; i <= 2 * glances; i++) {
    Features features;
    novelty[i] = encode(agent, state, crumbs, i - glances, features.values);
    turns[i] = (float)(i - glances) / tracer->slices_per_radian +
               guide_sum(&tracer->guide, state, features.values) * tracer->full_turn;
    least = lesser(least, novelty[i]);
  }
  float sum = 0;
  float votes = 0;
  for (int32_t i = 0; i <= 2 * glances; i++) {
    float vote = rival_activation(novelty[i] - least, 1 / tracer->softness);
    sum += vote * turns[i];
    votes += vote;
  }
  return sum / votes;
}

static bool act(const Agent *agent, State *state, const float *observation, float *action,
                void *scratch) {
  (void)scratch;
  const Tracer *tracer = agent->plan;
  float lean = aim(agent, state, observation + crumb_sensors(agent).first) /
               (tracer->full_aim * RADIANS_PER_DEGREE);
  *action = guide_steer(agent, &tracer->guide, state, observation, lean);
  return true;
}

// Returns the feature that now stands for the view.
static size_t memorise(const Agent *agent, State *state, const float *view, float *gaps) {
  const Tracer *tracer = agent->plan;
  Prototypes coder = prototypes(agent, state);
  float least = tracer->kernels->compare(&coder, view, gaps);
  if (tracer->guide.feature_source == FEATURES_RANDOM) {
    return tracer->kernels->winner(gaps, tracer->guide.width, least);
  }
  bool is_new = least > tracer->vigilance * tracer->vigilance;
  size_t recruit = is_new ? prototypes_first_free(&coder) : coder.features;
  bool recruited = recruit < coder.features;
  size_t winner = recruited ? recruit : tracer->kernels->winner(gaps, tracer->guide.width, least);
  prototypes_learn(&coder, winner, view, recruited ? 1 : tracer->autoencoder_rate);
  return winner;
}

static bool learn(const Agent *agent, State *state, const Step *step, void *scratch) {
  const Tracer *tracer = agent->plan;
  const Guide *guide = &tracer->guide;
  if (!step->training) {
    return true;
  }
  output_learn(agent, state, step, scratch);
  _Alignas(STATE_ALIGNMENT) float view[VIEW_MAX] = {0};
  look(agent, step->observation + crumb_sensors(agent).first, 0, view);
  Features features;
  const float *active = view;
  if (is_raw(tracer)) {
    guide_follow_means(guide, state, view);
    guide_centre(guide, state, view);
  } else {
    size_t winner = memorise(agent, state, view, features.values);
    memset(features.values, 0, guide->width * sizeof *features.values);
    features.values[winner] = 1;
    active = features.values;
  }
  guide_learn(guide, state, active,
              (DeltaStep){guide->guide_rate, 1 - 1 / tracer->trace_ticks, step->action[0],
                          guide_sum(guide, state, active)});
  return true;
}

static double cost(const Agent *agent, const State *state, int64_t ticks, int64_t training) {
  const Tracer *tracer = agent->plan;
  static const double per_weight[] = {
      [SIMD_BASELINE] = 0.12, [SIMD_AVX2] = 0.06, [SIMD_AVX512] = 0.035};
  double inputs = is_raw(tracer) ? 0 : (double)crumb_sensors(agent).count;
  double view = 60 + per_weight[agent->simd] * (inputs / 2 + 8) * (double)tracer->guide.width;
  double views = (double)training + (double)(ticks - training) * (2 * tracer->glances + 1);
  return output_cost(agent, state, ticks, training) + views * view;
}

static void write_features(Sink *sink, const Model *model, const State *state) {
  const Tracer *tracer = model->agent.plan;
  Features features;
  if (is_raw(tracer)) {
    look(&model->agent, crumbs_now(&model->agent, state), 0, features.values);
  } else {
    encode(&model->agent, state, crumbs_now(&model->agent, state), 0, features.values);
  }
  sink_reals(sink, features.values, tracer->guide.count);
}

static void reconstruct(const Agent *agent, const State *state, Reconstruction *result) {
  const Tracer *tracer = agent->plan;
  if (is_raw(tracer)) {
    return;
  }
  Prototypes coder = prototypes(agent, state);
  Features gaps;
  look(agent, crumbs_now(agent, state), 0, result->inputs);
  float least = tracer->kernels->compare(&coder, result->inputs, gaps.values);
  const float *winner =
      coder.weights + tracer->kernels->winner(gaps.values, tracer->guide.width, least);
  for (; result->count < coder.inputs; result->count++) {
    result->rebuilt[result->count] = winner[result->count * tracer->guide.width];
  }
}

RECONSTRUCTION_WRITERS(reconstruct)

static void write_aim(Sink *sink, const Model *model, const State *state) {
  sink_real(sink, aim(&model->agent, state, crumbs_now(&model->agent, state)));
}

static const Readout readouts[] = {
    FEATURES_READOUT(write_features),
    {"reconstruction", write_reconstruction, 0,
     "The blurred crumb sensors as the winning feature holds them; null for raw features."},
    {"reconstruction_error", write_reconstruction_error, 0,
     "The mean absolute difference between reconstruction and the blurred crumb sensors."},
    {"aim", write_aim, 0, "How far the guide neuron expects the route to turn left, in radians."},
    {0},
};

const Controller maze_raahn_trace = {
    .name = "raahn_trace",
    .summary = "Learns the views along the autopilot's route and the turns that followed "
               "them, and then steers by matching what it sees to those views.",
    .params = (const Param *const[]){guide_params, params, output_params, NULL},
    .readouts = readouts,
    .needs = "crumbs",
    .wants_padding = true,
    .act_is_pure = true,
    .plan_size = sizeof(Tracer),
    .prepare = prepare,
    .start = start,
    .refresh = refresh,
    .act = act,
    .learn = learn,
    .cost = cost,
};
