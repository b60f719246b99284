#include "api/rule_names.h"

#include "rule/rule.h"

// What the arguments of a rule's methods hold.
static const struct {
  const char *name, *help;
} members[] = {
    {"trial.observation_size", "How many numbers an observation has."},
    {"trial.action_size", "How many numbers an action has. In the arena, how many behaviours."},
    {"trial.random", "The random generator, which the episode's seed starts."},
    {"trial.seed", "The episode's seed."},
    {"trial.params", "The parameters by name, without any damage."},
    {"trial.rays", "In the maze, the slice of the observation that the rangefinders fill."},
    {"trial.crumbs", "In the maze, the slice that the crumb sensors fill."},
    {"trial.radar", "In the maze, the slice that the goal radar fills."},
    {"trial.bumpers", "In the maze, the slice that the bumpers fill."},
    {"trial.sound", "In the arena, the slice of the observation that the sound's inputs fill."},
    {"trial.light", "In the arena, the slice that the light's inputs fill."},
    {"step.observation", "What the robot sensed before the move."},
    {"step.action", "What was asked of the motors, after clipping and before any damage."},
    {"step.next_observation", "What the robot senses after the move."},
    {"step.reward", "The reward that the move earned."},
    {"step.terminated", "Whether a crash or the goal has ended the episode."},
    {"step.tick", "The move's tick in its episode, from 0."},
    {"step.training", "Whether the move was made in training."},
    {"step.modulation", "In the maze, from -1 to 1: negative when the wall ahead came nearer."},
    {"step.touching", "In the maze, whether the move ended against a wall."},
    {"step.teacher", "In the arena, the teacher's advice for step.observation."},
};

static void write_name(JsonWriter *result, const char *name, const char *arguments,
                       const char *help) {
  json_open_object(result);
  json_string(json_at(result, "name"), name);
  json_string(json_at(result, "arguments"), arguments);
  json_string(json_at(result, "help"), help);
  json_close_object(result);
}

void give_rule_names(const Request *request) {
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  json_open_list(json_at(result, "names"));
  for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
    write_name(result, members[i].name, NULL, members[i].help);
  }
  for (size_t i = 0; rule_function_at(i); i++) {
    const RuleFunction *function = rule_function_at(i);
    write_name(result, function->name, function->arguments, function->help);
  }
  json_close_list(result);
  json_close_object(result);
  request_end(request, NULL);
}
