#include "arena/params.h"

#define REAL(member, value, least, most)                                                           \
  PARAM(ArenaParams, member, PARAM_REAL), .default_value = (value), .low = (least), .high = (most)
#define INTEGER(member, value, least, most)                                                        \
  PARAM(ArenaParams, member, PARAM_INTEGER), .default_value = (value), .low = (least),             \
                                             .high = (most)

const Param arena_params[] = {
    {INTEGER(start_column, PARAM_UNSET, 0, GRID_SIDE - 1), .optional = true, .moves_start = true,
     .source = SOURCE_PAPER,
     .meaning = "The start cell's column, from the left. Null draws it from the seed."},
    {INTEGER(start_row, PARAM_UNSET, 0, GRID_SIDE - 1), .optional = true, .moves_start = true,
     .source = SOURCE_PAPER,
     .meaning = "The start cell's row, 0 nearest the source. Null draws it from the seed."},
    {PARAM(ArenaParams, senses, PARAM_CHOICE), .high = SENSES_SOUND,
     .choices = (const char *const[]){"both", "light", "sound", NULL}, .live = true,
     .source = SOURCE_PAPER, .meaning = "The senses that are on. One that is off gives zeros."},
    {REAL(sound_noise, 0, 0, 100), .live = true, .source = SOURCE_PAPER,
     .meaning = "A uniform random number from 0 to this is added to each sound reading."},
    {REAL(light_noise, 0, 0, 100), .live = true, .source = SOURCE_PAPER,
     .meaning = "A uniform random number from 0 to this is added to each light reading."},
    {INTEGER(sound_period, 1, 1, 1200), .live = true, .source = SOURCE_PAPER, .unit = "50 ms",
     .meaning = "How often sound gives an input. It gives zeros in between."},
    {INTEGER(light_period, 1, 1, 1200), .live = true, .source = SOURCE_PAPER, .unit = "50 ms",
     .meaning = "How often light gives an input. It gives zeros in between."},
    {INTEGER(input_hold, 1, 1, 1200), .live = true, .source = SOURCE_PAPER, .unit = "50 ms",
     .meaning = "How long an input stays on, and so the shortest period. The robot acts on it "
                "once, and the network learns from it throughout."},
    {PARAM(ArenaParams, teacher, PARAM_BOOLEAN), .default_value = 1, .high = 1, .live = true,
     .source = SOURCE_PAPER,
     .meaning = "Whether a teacher shows the right outputs. It guides learning and never steers."},
    {REAL(teacher_alone, 1, 0.5, 1), .live = true, .source = SOURCE_ASSUMED,
     .meaning = "The teacher's output when just one sense gives an input."},

    {REAL(time_limit, 360, 0.05, SECONDS_MAX), .source = SOURCE_PAPER, .unit = "s",
     .meaning = "The time allowed to reach the goal."},
    {REAL(cell_size, 0.25, 0.01, 10), .source = SOURCE_FITTED, .unit = "m",
     .meaning = "The side of a start cell. Fitted to the paper's maps of success."},
    {REAL(goal_radius, 1, 0, 10), .live = true, .source = SOURCE_PAPER, .unit = "cells",
     .meaning = "How near the lamp or the speaker the robot's centre must come. At 0 the robot "
                "never arrives, and keeps driving."},
    {REAL(floor_edge, FLOOR_EDGE_MAX, 0.1, FLOOR_EDGE_MAX), .source = SOURCE_ASSUMED, .unit = "m",
     .meaning = "How far the robot can go from the source along x or y. By default it never gets "
                "there: the paper's floor is open."},

    {REAL(robot_speed, 0.129, 0.001, 2), .live = true, .source = SOURCE_ASSUMED, .unit = "m/s",
     .meaning = "The speed of the faster wheel: an e-puck's top speed."},
    {REAL(robot_radius, 0.035, 0.001, 1), .source = SOURCE_ASSUMED, .unit = "m",
     .meaning = "The robot's size as drawn: an e-puck's."},
    {REAL(axle_length, 0.053, 0.01, 1), .source = SOURCE_ASSUMED, .unit = "m",
     .meaning = "The distance between the wheels: an e-puck's."},
    {REAL(inner_wheel, 0.05, -1, 1), .live = true, .source = SOURCE_FITTED,
     .meaning = "The inner wheel's speed in a turn, as a share of the outer's. Fitted to the "
                "paper's maps of success."},
    {REAL(yaw_noise, 0.05, 0, 1), .live = true, .source = SOURCE_ASSUMED,
     .meaning = "The most that slip adds to the difference between the wheels' speeds, as a share "
                "of robot_speed."},
    {PARAM(ArenaParams, behaviour_0, PARAM_CHOICE), .high = OUTPUT_0_KEEPS,
     .choices = (const char *const[]){"straight", "keep", NULL}, .live = true,
     .source = SOURCE_CHANGED,
     .meaning = "Whether behaviour 0 ends a turn. The paper's literal reading is keep, with which "
                "a robot that has turned once circles for ever."},

    {REAL(lamp_x, 0, -FLOOR_EDGE_MAX, FLOOR_EDGE_MAX), .live = true, .source = SOURCE_PAPER,
     .unit = "m",
     .meaning = "Where the lamp is along x. Its light moves with it, and it is a goal."},
    {REAL(lamp_y, 0, -FLOOR_EDGE_MAX, FLOOR_EDGE_MAX), .live = true, .source = SOURCE_PAPER,
     .unit = "m",
     .meaning = "Where the lamp is along y. Its light moves with it, and it is a goal."},
    {REAL(speaker_x, 0, -FLOOR_EDGE_MAX, FLOOR_EDGE_MAX), .live = true, .source = SOURCE_PAPER,
     .unit = "m",
     .meaning = "Where the speaker is along x. Its sound moves with it, and it is a goal."},
    {REAL(speaker_y, 0, -FLOOR_EDGE_MAX, FLOOR_EDGE_MAX), .live = true, .source = SOURCE_PAPER,
     .unit = "m",
     .meaning = "Where the speaker is along y. Its sound moves with it, and it is a goal."},

    {REAL(light_strength, 0.3, 0, 100), .live = true, .source = SOURCE_FITTED,
     .meaning =
         "The lamp's reading from 1 m, head on. Fitted to saturate the sensor near the source."},
    {REAL(light_ambient, 0.05, 0, 100), .live = true, .source = SOURCE_ASSUMED,
     .meaning = "The light reading with the lamp out of view."},
    {REAL(light_saturation, 1, 0, 100), .live = true, .source = SOURCE_ASSUMED,
     .meaning = "The most that the light sensor reads, before noise."},
    {REAL(light_half_angle, 7, 1, 180), .live = true, .source = SOURCE_FITTED, .unit = "degrees",
     .meaning = "Half the light sensor's field of view. Fitted so that sound makes fewer decisions "
                "as its noise grows."},
    {REAL(light_axis, 10, -180, 180), .live = true, .source = SOURCE_FITTED, .unit = "degrees",
     .meaning = "Where the light sensor points, anticlockwise from straight ahead. Fitted so that "
                "the left side does better, as in the paper."},

    {REAL(sound_strength, 6, 0, 100), .live = true, .source = SOURCE_FITTED,
     .meaning = "The source's loudness at no distance. Fitted to success against sound noise."},
    {REAL(sound_reach, 0.4, 0.01, 100), .live = true, .source = SOURCE_FITTED, .unit = "m",
     .meaning = "The distance at which loudness halves. Fitted to success against sound noise."},
    {REAL(ripple_depth, 0.047, 0, 1), .live = true, .source = SOURCE_FITTED,
     .meaning = "How far echoes raise and lower the loudness, as a share of it. Fitted so that "
                "weak noise helps, by freeing the robot from the ripple's peaks."},
    {REAL(ripple_length, 0.16, 0.01, 100), .live = true, .source = SOURCE_FITTED, .unit = "m",
     .meaning = "The ripple's wavelength. Fitted so that weak noise helps."},
    {REAL(ripple_phase_x, 0.1, 0, 1), .live = true, .source = SOURCE_ASSUMED, .unit = "turns",
     .meaning = "The ripple's phase at the source, along x."},
    {REAL(ripple_phase_y, 0.3, 0, 1), .live = true, .source = SOURCE_ASSUMED, .unit = "turns",
     .meaning = "The ripple's phase at the source, along y."},
    {REAL(motor_noise, 1.3, 0, 100), .live = true, .source = SOURCE_FITTED,
     .meaning = "The motors' loudness, whose power adds to the source's. Fitted to be louder than "
                "the source in the farthest row."},
    {REAL(motor_jitter, 0.005, 0, 1), .live = true, .source = SOURCE_FITTED,
     .meaning = "The most that the motors' loudness varies, as a share of it. Fitted to success "
                "with sound alone."},

    {INTEGER(sound_memory, 30, 1, MEMORY_SLOTS - 1), .live = true, .source = SOURCE_PAPER,
     .unit = "50 ms", .meaning = "The age of the reading that sound is compared with."},
    {INTEGER(light_memory, 10, 1, MEMORY_SLOTS - 1), .live = true, .source = SOURCE_PAPER,
     .unit = "50 ms", .meaning = "The age of the reading that light is compared with."},
    {INTEGER(imprint_period, 120, 1, MOVES_MAX), .live = true, .source = SOURCE_PAPER,
     .unit = "50 ms", .meaning = "How often the light reading is kept as the ambient level."},
    {REAL(sound_rise, 0.03, -100, 100), .live = true, .source = SOURCE_PAPER,
     .meaning = "Equation 1: a change in sound above this gives input 0."},
    {REAL(sound_fall, -0.03, -100, 100), .live = true, .source = SOURCE_CHANGED,
     .meaning = "Equation 2: a change in sound below this gives input 1. The paper's literal "
                "reading is 0.03, which leaves inputs 2 and 3 out of reach."},
    {REAL(light_threshold, 0.01, -100, 100), .live = true, .source = SOURCE_PAPER,
     .meaning = "Equation 5: light less than this above the imprint gives input 6."},
    {REAL(light_fall, -0.01, -100, 100), .live = true, .source = SOURCE_PAPER,
     .meaning = "Equations 6 and 7: a change in light below this counts as fading."},
    {0},
};

void arena_params_read(const Settings *settings, const Param *table, void *destination) {
  settings_read(settings, table, destination);
  for (const Param *param = table; param->name; param++) {
    if (param->type == PARAM_REAL) {
      float *value = (float *)((char *)destination + param->offset);
      *value = unless_negligible(*value);
    }
  }
}

ArenaParams arena_params_of(const Settings *settings) {
  ArenaParams params = {.damage = damage_read(settings)};
  arena_params_read(settings, arena_params, &params);
  params.damages_steering = damage_changes_steering(&params.damage);
  params.moves_sources =
      params.lamp_x != 0 || params.lamp_y != 0 || params.speaker_x != 0 || params.speaker_y != 0;
  return params;
}
