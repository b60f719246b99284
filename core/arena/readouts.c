// What users can observe of the arena under any controller.
#include "arena/scene.h"
#include "arena/senses.h"

static const ArenaState *robot(const State *state) {
  return (const ArenaState *)state;
}

static Lanes lane_of(const Model *model, const State *state) {
  return single_lane((const ArenaModel *)model, robot(state));
}

static void write_inputs(Sink *sink, const Model *model, const State *state) {
  float inputs[INPUTS];
  senses_observe(lane_of(model, state), inputs, 1);
  sink_reals(sink, inputs, INPUTS);
}

static void write_teacher(Sink *sink, const Model *model, const State *state) {
  float outputs[OUTPUTS];
  senses_advise(lane_of(model, state), outputs, 1);
  sink_reals(sink, outputs, OUTPUTS);
}

static void write_sensors(Sink *sink, const Model *model, const State *state) {
  Lanes lanes = lane_of(model, state);
  sink_open_object(sink);
  sink_real(sink_at(sink, "light"), *RECALL(light_memory, 0));
  sink_real(sink_at(sink, "sound"), *RECALL(sound_memory, 0));
  sink_real(sink_at(sink, "past_light"), *RECALL(light_memory, lanes.params->light_memory));
  sink_real(sink_at(sink, "past_sound"), *RECALL(sound_memory, lanes.params->sound_memory));
  sink_real(sink_at(sink, "imprint"), robot(state)->imprint);
  sink_integer(sink_at(sink, "travel"), robot(state)->travel);
  sink_integer(sink_at(sink, "turn"), robot(state)->turn);
  sink_close_object(sink);
}

static void write_applied_action(Sink *sink, const Model *model, const State *state) {
  (void)model;
  if (robot(state)->behaviour == NO_BEHAVIOUR) {
    sink_word(sink, NULL);
  } else {
    sink_reals(sink, &(float){(float)robot(state)->behaviour}, 1);
  }
}

static void write_behaviour(Sink *sink, const Model *model, const State *state) {
  (void)model;
  static const char *const words[OUTPUTS] = {"continue", "invert", "left", "reverse_right"};
  int32_t behaviour = robot(state)->behaviour;
  sink_word(sink, behaviour == NO_BEHAVIOUR ? NULL : words[behaviour]);
}

static void write_outcome(Sink *sink, const Model *model, const State *state) {
  if (agent_has_diverged(&model->agent, state)) {
    sink_word(sink, "diverged");
    return;
  }
  bool running = state->status == EPISODE_RUNNING;
  sink_word(sink, running ? NULL : model->spec.world->outcomes[state->status == EPISODE_TRUNCATED]);
}

static void write_time(Sink *sink, const Model *model, const State *state) {
  int32_t per_move = ((const ArenaModel *)model)->controller->ticks_per_move;
  double ticks = robot(state)->moves * per_move + robot(state)->ticks_into_move;
  sink_real(sink, (float)(ticks / (MOVES_PER_SECOND * per_move)));
}

static void write_time_to_goal(Sink *sink, const Model *model, const State *state) {
  if (state->status == EPISODE_TERMINATED && !agent_has_diverged(&model->agent, state)) {
    write_time(sink, model, state);
  } else {
    sink_word(sink, NULL);
  }
}

static void write_distance(Sink *sink, const Model *model, const State *state) {
  (void)model;
  sink_real(sink, robot(state)->distance);
}

static void write_lamp_distance(Sink *sink, const Model *model, const State *state) {
  (void)model;
  sink_real(sink, robot(state)->lamp_distance);
}

static void write_speaker_distance(Sink *sink, const Model *model, const State *state) {
  (void)model;
  sink_real(sink, robot(state)->speaker_distance);
}

static bool has_reached(const Model *model, const State *state, float distance) {
  const ArenaParams *params = &((const ArenaModel *)model)->params;
  return state->status == EPISODE_TERMINATED && distance <= params->goal_radius * params->cell_size;
}

static void write_reached_lamp(Sink *sink, const Model *model, const State *state) {
  sink_boolean(sink, has_reached(model, state, robot(state)->lamp_distance));
}

static void write_reached_speaker(Sink *sink, const Model *model, const State *state) {
  sink_boolean(sink, has_reached(model, state, robot(state)->speaker_distance));
}

static void write_start_column(Sink *sink, const Model *model, const State *state) {
  (void)model;
  sink_integer(sink, robot(state)->start_column);
}

static void write_start_row(Sink *sink, const Model *model, const State *state) {
  (void)model;
  sink_integer(sink, robot(state)->start_row);
}

static void write_taught_weights(Sink *sink, const Model *model, const State *state) {
  (void)model, (void)state;
  sink_open_list(sink);
  for (int32_t input = 0; input < INPUTS; input++) {
    float weights[OUTPUTS] = {0};
    weights[taught_output(input)] = 1;
    sink_reals(sink, weights, OUTPUTS);
  }
  sink_close_list(sink);
}

const Readout arena_readouts[] = {
    {"observation", write_inputs, 0, "What a controller sees: the same as inputs."},
    {"inputs", write_inputs, 0,
     "The seven binary inputs. Sound: louder, quieter, hardly louder, hardly quieter. Light: seen "
     "going forward, seen going backward, lost."},
    {"teacher", write_teacher, 0,
     "The four outputs that the teacher advises for these inputs; zeros when it is off."},
    {"sensors", write_sensors, 0,
     "The raw light and sound, the past_light and past_sound that they are compared with, the "
     "imprint, and the wheels: travel (1 forward, -1 backward) and turn (1 anticlockwise, 0, -1)."},
    {"applied_action", write_applied_action, READOUT_OF_MOVE,
     "The last move's behaviour, 0 to 3, in a list; null if neither sense had a new input."},
    {"behaviour", write_behaviour, READOUT_OF_MOVE | READOUT_WORD,
     "The last move's behaviour as a word: continue, invert, left or reverse_right."},
    {"outcome", write_outcome, READOUT_WORD,
     "success, timeout or diverged; null until the episode ends."},
    {"time", write_time, 0, "Simulated seconds since the episode began."},
    {"distance", write_distance, 0,
     "Metres from the robot's centre to the source: the nearer of the lamp and the speaker."},
    {"lamp_distance", write_lamp_distance, 0, "Metres to the lamp."},
    {"speaker_distance", write_speaker_distance, 0, "Metres to the speaker."},
    {"reached_lamp", write_reached_lamp, 0, "Whether the episode has ended at the lamp."},
    {"reached_speaker", write_reached_speaker, 0, "Whether the episode has ended at the speaker."},
    {"start_column", write_start_column, READOUT_MEASURE, "The column that the robot started in."},
    {"start_row", write_start_row, READOUT_MEASURE, "The row that the robot started in."},
    {"time_to_goal", write_time_to_goal, READOUT_MEASURE,
     "The seconds taken to reach the goal; null if it has not been reached."},
    {"taught_weights", write_taught_weights, READOUT_ON_REQUEST,
     "The wiring that the teacher teaches: a row of four outputs for each input."},
    {"scene", arena_write_scene, READOUT_ON_REQUEST,
     "What to draw, in metres and radians: source, lamp, speaker, goal_radius, grid, robot_radius, "
     "field_of_view, view_axis, tick_seconds, and fields, whose light and sound are lists of rows "
     "from the bottom "
     "up, read with the sensor aimed at the source."},
    {0},
};
