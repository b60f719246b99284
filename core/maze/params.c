#include "maze/params.h"

#include "base/random.h"
#include "maze/map.h"
#include "maze/robots.h"

#define ROW(member, type) PARAM(MazeParams, member, type)

static const char *const drive_words[] = {"steered", "inertial", "wheels", NULL};
static const char *const contact_words[] = {"end", "stop", "slide", "block", "stick", NULL};
static const char *const reading_words[] = {"nearness", "share", "distance", NULL};
static const char *const reward_words[] = {"progress", "effort", NULL};
static const char *const lap_words[] = {"crossings", "whole", NULL};
static const char *const shape_words[] = {"round", "winding", NULL};
static const char *const modulation_words[] = {"front_range", "wall_angle", NULL};

const Param maze_params[] = {
    {ROW(robot, PARAM_CHOICE), 0, .choices = robot_words, .presets = robot_presets,
     .moves_start = true,
     .meaning = "Chooses a robot, which sets the parameters of its body, sensors and episode. You "
                "can still change any of those."},
    {ROW(drive, PARAM_CHOICE), DRIVE_STEERED, .choices = drive_words,
     .meaning =
         "What an action means. For steered it is a turn at a steady speed. For inertial it is "
         "changes to [turn, speed]. For wheels it is the speeds of the [left, right] wheels."},
    {ROW(robot_radius, PARAM_REAL), 10, 0.001, 10000, .live = true, .source = SOURCE_ASSUMED,
     .unit = "map units", .meaning = "The robot is a disc of this radius."},
    {ROW(robot_speed, PARAM_REAL), 5, 0.001, 10000, .live = true, .unit = "map units a tick",
     .meaning = "How far the robot moves in a tick, at its top speed."},
    {ROW(turn_rate, PARAM_REAL), 4, 0.001, 180, .live = true, .source = SOURCE_ASSUMED,
     .unit = "degrees a tick",
     .meaning = "The sharpest turn. It does not apply to the drive wheels."},
    {ROW(acceleration, PARAM_REAL), 0.5, 0.000001, 10000, .live = true, .source = SOURCE_ASSUMED,
     .unit = "map units a tick",
     .meaning = "What an action of 1 adds to the speed, with the inertial drive."},
    {ROW(turn_acceleration, PARAM_REAL), 0.5, 0.000001, 360, .live = true, .source = SOURCE_ASSUMED,
     .unit = "degrees a tick",
     .meaning = "What an action of 1 adds to the rate of turn, with the inertial drive."},
    {ROW(on_contact, PARAM_CHOICE), CONTACT_END, .choices = contact_words, .live = true,
     .source = SOURCE_CHANGED,
     .meaning =
         "Whether touching a wall ends the episode, stops the robot at it, slides it along, blocks "
         "the whole move, or makes it stick for good. The paper's robots stay at the wall, as with "
         "stop."},
    {ROW(random_start, PARAM_BOOLEAN), false, .moves_start = true, .source = SOURCE_PAPER,
     .meaning = "Starts at a random place on the autopilot's path. On a map with no autopilot, it "
                "is anywhere that the robot can reach."},
    {ROW(start_in_goal, PARAM_BOOLEAN), false, .has_former = true, .former = true,
     .source = SOURCE_ASSUMED, .meaning = "Whether a random start may be inside the goal."},

    {ROW(ray_count, PARAM_INTEGER), 11, 1, RAYS_MAX,
     .meaning = "Rangefinders, evenly spaced from left to right."},
    {ROW(ray_length, PARAM_REAL), 200, 0.001, MAZE_COORDINATE_MAX, .live = true,
     .unit = "map units", .meaning = "How far a rangefinder sees from the robot's centre."},
    {ROW(ray_spread, PARAM_REAL), 180, 1, 360, .live = true, .unit = "degrees",
     .meaning = "The angle from the first rangefinder to the last."},
    {ROW(rear_ray, PARAM_BOOLEAN), false,
     .meaning =
         "Whether the last rangefinder points straight back. It is then not part of ray_spread."},
    {ROW(ray_reading, PARAM_CHOICE), READING_NEARNESS, .choices = reading_words,
     .meaning = "Whether a rangefinder reads 1 - distance / ray_length, distance / ray_length, or "
                "the distance itself."},
    {ROW(goal_radar, PARAM_BOOLEAN), true, .source = SOURCE_ASSUMED,
     .meaning = "Whether the robot senses the direction of the goal, on a map that has one."},
    {ROW(bumpers, PARAM_BOOLEAN), false,
     .meaning = "Whether the robot has a left and a right bumper, which read 1 if pressed and "
                "otherwise -1."},
    {ROW(crumb_slices, PARAM_INTEGER), 11, 0, CRUMB_SLICES_MAX,
     .meaning = "Crumb sensors in each of the three rings."},
    {ROW(crumb_spread, PARAM_REAL), 180, 1, 360, .live = true, .unit = "degrees",
     .meaning = "The angle that a ring of crumb sensors covers."},
    {ROW(crumb_near, PARAM_REAL), 132.5, 0.001, MAZE_COORDINATE_MAX, .live = true,
     .unit = "map units", .meaning = "Where the near ring of crumb sensors ends."},
    {ROW(crumb_mid, PARAM_REAL), 268.5, 0.001, MAZE_COORDINATE_MAX, .live = true,
     .unit = "map units", .meaning = "Where the middle ring of crumb sensors ends."},
    {ROW(crumb_far, PARAM_REAL), 400, 0.001, MAZE_COORDINATE_MAX, .live = true, .unit = "map units",
     .meaning = "Where the far ring of crumb sensors ends."},
    {ROW(crumb_cap, PARAM_INTEGER), 3, 1, 100, .unit = "crumbs",
     .meaning = "The count at which a crumb sensor reads 1. Fewer read in proportion, to two "
                "decimals."},
    {ROW(crumb_seed, PARAM_SEED), PARAM_UNSET, 0, SEED_MAX, .optional = true, .live = true,
     .source = SOURCE_ASSUMED,
     .meaning =
         "Scatters new crumbs wherever the robot can reach. Null keeps the map's own crumbs."},
    {ROW(crumb_count, PARAM_INTEGER), PARAM_UNSET, 1, MAZE_CRUMBS_MAX, .optional = true,
     .live = true, .source = SOURCE_ASSUMED, .unit = "crumbs",
     .meaning = "How many crumbs crumb_seed scatters. Null is as many as the map has, or 260 if it "
                "has none."},
    {ROW(track_seed, PARAM_SEED), 0, 0, SEED_MAX, .moves_start = true, .is_for_generated_map = true,
     .source = SOURCE_ASSUMED, .meaning = "Chooses the track when the map is generated."},
    {ROW(track_detours, PARAM_INTEGER), 2, 0, DETOURS_MAX, .moves_start = true,
     .is_for_generated_map = true, .source = SOURCE_ASSUMED, .unit = "detours",
     .meaning = "How many detours a generated track has. Each past the second adds 4,000 to its "
                "length of 8,000."},
    {ROW(track_shape, PARAM_CHOICE), SHAPE_ROUND, .choices = shape_words, .moves_start = true,
     .is_for_generated_map = true, .source = SOURCE_ASSUMED,
     .meaning = "Whether a generated track is a plain loop, or one with bays that is half as long "
                "again."},

    {ROW(train_ticks, PARAM_INTEGER), 30000, 0, 1e9, .live = true, .unit = "ticks",
     .meaning = "How long the autopilot drives, while the controller learns."},
    {ROW(eval_ticks, PARAM_INTEGER), 10000, 1, 1e9, .live = true, .unit = "ticks",
     .meaning = "How long the controller drives, after any training."},
    {ROW(autopilot_gain, PARAM_REAL), 0.2, 0.001, 1, .live = true, .source = SOURCE_ASSUMED,
     .meaning =
         "The share of the angle to its next waypoint that the autopilot turns in one tick."},
    {ROW(waypoint_radius, PARAM_REAL), 40, 0.001, MAZE_COORDINATE_MAX, .live = true,
     .source = SOURCE_ASSUMED, .unit = "map units",
     .meaning = "When the autopilot is this near a waypoint, it heads for the next one."},
    {ROW(modulation_gain, PARAM_REAL), 40, -10000, 10000, .live = true, .source = SOURCE_FITTED,
     .meaning =
         "The modulation is this times the fall in the front rangefinder's reading. At 40, "
         "driving straight at a wall gives -1, and the paper's results appear; at 1 they do not."},
    {ROW(modulation_source, PARAM_CHOICE), MODULATION_FRONT_RANGE, .choices = modulation_words,
     .live = true,
     .meaning = "With front_range, the modulation is the fall in the front rangefinder's reading. "
                "With wall_angle, as in Bowren, Pugh and Stanley, it is how far the robot turned "
                "to run along the wall ahead, as a share of its sharpest turn."},
    {ROW(modulation_reach, PARAM_REAL), 400, 0.001, MAZE_COORDINATE_MAX, .live = true,
     .unit = "map units",
     .meaning =
         "How near a wall must be to give a modulation, when modulation_source is wall_angle."},

    {ROW(reward_source, PARAM_CHOICE), REWARD_PROGRESS, .choices = reward_words, .live = true,
     .source = SOURCE_ASSUMED,
     .meaning = "Whether the reward is progress along the course, or minus the summed squares of "
                "action x robot_speed."},
    {ROW(lap_count, PARAM_CHOICE), LAPS_WHOLE, .choices = lap_words, .has_former = true,
     .former = LAPS_CROSSINGS, .moves_start = true, .source = SOURCE_ASSUMED,
     .meaning = "Whether each crossing of the lap gate counts as a lap, even the first, or only "
                "whole laps do."},
    {ROW(optimal_laps, PARAM_INTEGER), 5, 0, 1e6, .live = true, .source = SOURCE_ASSUMED,
     .unit = "laps", .meaning = "The laps that are needed for the outcome optimal."},
    {ROW(detour_laps, PARAM_INTEGER), 3, 0, 1e6, .live = true, .source = SOURCE_ASSUMED,
     .unit = "laps", .meaning = "The laps that are needed for the outcome detour."},
    {ROW(escape_distance, PARAM_REAL), 400, 0, MAZE_COORDINATE_MAX, .live = true,
     .source = SOURCE_ASSUMED, .unit = "map units",
     .meaning = "A robot has the outcome immediate_failure if it does not get this far from where "
                "the autopilot let go."},
    {ROW(escape_ticks, PARAM_INTEGER), 600, 1, 1e9, .live = true, .source = SOURCE_ASSUMED,
     .unit = "ticks", .meaning = "The time in which the robot must reach escape_distance."},
    {0},
};
