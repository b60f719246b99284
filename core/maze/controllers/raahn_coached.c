// RAAHN with a teacher. The autopilot drives the first part of training, while the autoencoder and
// the rangefinders' weights learn. The robot drives the rest, and the guide neuron learns whenever
// the teacher has to take the wheel. The teacher is gone in the evaluation.
#include "maze/layers/decoder.h"
#include "maze/layers/guide.h"

#include <string.h>

typedef struct {
  DecoderLayer decoder;
  Guide guide;
  float coached_share, teacher_sight, teacher_smoothing, teacher_tolerance;

  int64_t autopilot_ticks;
  size_t corrections_at;
} Coached;

enum { CORRECTIONS_MAX = 2000000000 };

#define ROW(member, type) PARAM(Coached, member, type)

static const Param params[] = {
    {ROW(coached_share, PARAM_REAL), 0.5, 0, 1, .live = true, .source = SOURCE_ASSUMED,
     .meaning = "The share of train_ticks, at their end, in which the robot drives."},
    {ROW(teacher_sight, PARAM_REAL), 160, 0, MAZE_COORDINATE_MAX, .live = true,
     .source = SOURCE_FITTED, .unit = "map units",
     .meaning = "How far along the autopilot's route the teacher looks." FITTED},
    {ROW(teacher_smoothing, PARAM_REAL), 290, 0, MAZE_COORDINATE_MAX, .live = true,
     .source = SOURCE_ASSUMED, .unit = "map units",
     .meaning = "The teacher's mark lies between two points of the route that are this far apart, "
                "which cancels the autopilot's weaving."},
    {ROW(teacher_tolerance, PARAM_REAL), 50, 0, 180, .live = true, .source = SOURCE_FITTED,
     .unit = "degrees",
     .meaning = "The teacher steers when the robot heads further than this from its mark." FITTED},
    {0},
};

static bool uses(const MazeModel *model, FeatureSource source) {
  return ((const Coached *)model->plan)->guide.feature_source == source;
}

static bool prepare(MazeModel *model, Error *error) {
  Coached *plan = model->plan;
  FeatureLayer *layer = &plan->decoder.layer;
  const Settings *settings = &model->base.spec.settings;
  settings_read(settings, params, plan);
  settings_read(settings, guide_params, &plan->guide);
  settings_read(settings, feature_params, layer);
  plan->autopilot_ticks = (int64_t)(model->params.train_ticks * (1 - (double)plan->coached_share));

  bool raw = uses(model, FEATURES_RAW);
  output_prepare(model, 0, NULL);
  guide_prepare(model, &plan->guide, raw ? model->crumbs.sensors : (size_t)layer->features, true);
  plan->corrections_at =
      field_add(model, (Field){"corrections", FIELD_I32, .high = CORRECTIONS_MAX});
  if (!raw) {
    encoder_prepare(model);
  }
  return !uses(model, FEATURES_LEARNED) || decoder_prepare(model, error);
}

static void start(const MazeModel *model, MazeState *state) {
  (uses(model, FEATURES_RAW) ? output_start : features_start)(model, state);
  if (uses(model, FEATURES_LEARNED)) {
    decoder_start(model, state);
  }
}

static void refresh(const MazeModel *model, MazeState *state) {
  const Coached *plan = model->plan;
  guide_refresh(&plan->guide, state);
  (uses(model, FEATURES_RAW) ? output_refresh : features_refresh)(model, state);
  if (uses(model, FEATURES_LEARNED)) {
    decoder_refresh(model, state);
  }
}

static void encode(const MazeModel *model, const MazeState *state, const float *sensed,
                   Features *features) {
  const Coached *plan = model->plan;
  if (uses(model, FEATURES_RAW)) {
    memcpy(features->values, sensed + model->crumbs_in_sensed, plan->guide.width * sizeof(float));
  } else {
    features_encode(model, state, sensed, features->values);
  }
}

// Leaves what the guide neuron read in `features`.
static float decide(const MazeModel *model, const MazeState *state, Features *features) {
  const Guide *guide = &((const Coached *)model->plan)->guide;
  encode(model, state, sensed_now(model, state), features);
  guide_centre(guide, state, features->values);
  return guide_steer(model, guide, state, guide_sum(guide, state, features->values));
}

static float steer(const MazeModel *model, const MazeState *state) {
  Features features;
  return decide(model, state, &features);
}

// The autopilot's waypoint becomes the end of the leg that the robot is beside.
static void keep_up(const MazeMap *map, Pilot *pilot) {
  Vector position = position_of(pilot->pose);
  for (size_t i = 0; i < map->waypoint_count; i++) {
    double gap = route_leg_gap(map, waypoint_before(map, pilot->waypoint), position);
    if (route_leg_gap(map, pilot->waypoint, position) > gap) {
      return;
    }
    pilot->waypoint = waypoint_after(map, pilot->waypoint);
  }
}

// `distance` along the route from the point beside the robot, and at most a lap.
static Point route_ahead(const MazeMap *map, Pilot pilot, double distance) {
  Point at =
      nearest_point(point_of(map->autopilot[waypoint_before(map, pilot.waypoint)]),
                    point_of(map->autopilot[pilot.waypoint]), point_of(position_of(pilot.pose)));
  for (size_t i = 0; i < map->waypoint_count; i++) {
    Point next = point_of(map->autopilot[pilot.waypoint]);
    double length = distance_between(at, next);
    if (distance < length) {
      return between(at, next, distance / length);
    }
    distance -= length;
    at = next;
    pilot.waypoint = waypoint_after(map, pilot.waypoint);
  }
  return at;
}

// Full lock toward the teacher's mark, or 0 while the robot heads near enough to it.
static float correction(const MazeModel *model, Pilot pilot) {
  const Coached *plan = model->plan;
  float near = greater(plan->teacher_sight - plan->teacher_smoothing / 2, 0);
  Point mark =
      between(route_ahead(&model->map, pilot, (double)near),
              route_ahead(&model->map, pilot, (double)(2 * plan->teacher_sight - near)), 0.5);
  Vector way = {(float)mark.x - pilot.pose.x, (float)mark.y - pilot.pose.y};
  float error = wrap_angle(angle_of(way) - pilot.pose.heading);
  float tolerance = plan->teacher_tolerance * RADIANS_PER_DEGREE;
  return (float)((error > tolerance) - (error < -tolerance));
}

static bool is_coached(const MazeModel *model, const MazeState *state) {
  const Coached *plan = model->plan;
  return state->phase == PHASE_TRAINING && state->base.episode_tick >= plan->autopilot_ticks;
}

static int32_t *corrections(const MazeModel *model, const MazeState *state) {
  return (int32_t *)bytes_at(state, ((const Coached *)model->plan)->corrections_at);
}

static float coach(const MazeModel *model, MazeState *state) {
  const Guide *guide = &((const Coached *)model->plan)->guide;
  if (!is_coached(model, state)) {
    return autopilot_steer(&model->map, &model->params, &state->pilot);
  }
  Features features;
  float own = decide(model, state, &features);
  keep_up(&model->map, &state->pilot);
  float taught = correction(model, state->pilot);
  if (taught == 0) {
    return own;
  }
  guide_learn(guide, state, features.values, (DeltaStep){guide->guide_rate, 0, taught, own});
  *corrections(model, state) += *corrections(model, state) < CORRECTIONS_MAX;
  return taught;
}

static void learn(const MazeModel *model, MazeState *state, const Move *move) {
  const Coached *plan = model->plan;
  if (!move->training || move->tick > plan->autopilot_ticks) {
    return;
  }
  Features features;
  encode(model, state, move->sensed, &features);
  guide_follow_means(&plan->guide, state, features.values);
  output_learn(model, state, move);
  if (uses(model, FEATURES_LEARNED)) {
    decoder_learn(model, state, move);
  }
}

static double cost(const MazeModel *model, const MazeState *state, int64_t ticks,
                   int64_t training) {
  const Coached *plan = model->plan;
  int64_t left = plan->autopilot_ticks - state->base.episode_tick;
  int64_t driven = left < 0 ? 0 : left < training ? left : training;
  double legs = 4 + (double)model->map.waypoint_count / 10;
  return features_cost(model, state, ticks, training) + 30 * (double)ticks +
         (double)(training - driven) * (80 + 10 * legs) +
         (uses(model, FEATURES_LEARNED) ? decoder_cost(model, state, driven) : 0);
}

static void write_features(Sink *sink, const Model *base, const State *state) {
  const MazeModel *model = maze_model(base);
  Features features;
  encode(model, maze_state(state), sensed_now(model, maze_state(state)), &features);
  sink_reals(sink, features.values, ((const Coached *)model->plan)->guide.count);
}

static void write_coached(Sink *sink, const Model *model, const State *state) {
  sink_boolean(sink, is_coached(maze_model(model), maze_state(state)));
}

static void write_corrections(Sink *sink, const Model *model, const State *state) {
  sink_integer(sink, *corrections(maze_model(model), maze_state(state)));
}

RECONSTRUCTION_WRITERS(decoder_reconstruct)

static const Readout readouts[] = {
    {"features", write_features, 0, "Each feature's activation, from 0 to 1."},
    DECODER_READOUTS,
    {"coached", write_coached, 0, "Whether the robot now drives with the teacher beside it."},
    {"corrections", write_corrections, READOUT_MEASURE, "Ticks on which the teacher steered."},
    {0},
};

const MazeController maze_raahn_coached = {
    .base = {.name = "raahn_coached",
             .summary = "Learns its features behind the autopilot, and then its way from a teacher "
                        "who corrects its own driving.",
             .params = (const Param *const[]){guide_params, params, feature_params, decoder_params,
                                              output_params, NULL},
             .defaults =
                 (const struct ParamDefault[]){
                     {"features", 32}, {"autoencoder_rate", 0.005}, {"guide_rate", 0.1}, {0}},
             .readouts = readouts},
    .needs_crumbs = true,
    .plan_size = sizeof(Coached),
    .prepare = prepare,
    .start = start,
    .refresh = refresh,
    .steer = steer,
    .coach = coach,
    .learn = learn,
    .cost = cost,
};
