#include "maps/export.h"

#include "arena/arena.h"
#include "maps/formats.h"
#include "maze/generator.h"
#include "maze/maze.h"

enum {
  SURVEY_CENTER_Y = -750, // millimetres
  SURVEY_ROW_MAX = sizeof "-10.123,-10.123,359.123,0.0512345,0.0512345",
};

// Six digits are more than a sensor gives.
static void write_place(FILE *stream, const Spec *spec, double x, double y, int headings) {
  Pose poses[MAP_HEADINGS_MAX] = {0};
  ArenaReading readings[MAP_HEADINGS_MAX];
  for (int i = 0; i < headings; i++) {
    poses[i] = stored_pose(x, y, 2 * M_PI * i / headings);
  }
  arena_readings(spec, poses, (size_t)headings, readings);
  for (int i = 0; i < headings; i++) {
    fprintf(stream, "%g,%g,%g,%g,%g\n", x, y, 360.0 * i / headings, (double)readings[i].light,
            (double)readings[i].sound);
  }
}

bool map_write_survey(FILE *stream, const Spec *spec, Survey survey, Error *error) {
  int reach = survey.side / 2 / survey.spacing;
  double rows = (2.0 * reach + 1) * (2.0 * reach + 1) * survey.headings;
  if (reach < 1) {
    return FAIL(error, ERROR_INVALID, "", "the side must be at least twice the spacing");
  }
  if (rows * SURVEY_ROW_MAX > MAP_TEXT_MAX) {
    return FAIL(error, ERROR_LIMIT, "",
                "that is %.0f rows, and at most %d are sure to fit the limit on a map's size", rows,
                MAP_TEXT_MAX / SURVEY_ROW_MAX);
  }
  fputs("x,y,heading_deg,light,sound\n", stream);
  for (int row = -reach; row <= reach; row++) {
    for (int column = -reach; column <= reach; column++) {
      write_place(stream, spec, column * survey.spacing / 1000.0,
                  (SURVEY_CENTER_Y + row * survey.spacing) / 1000.0, survey.headings);
    }
  }
  return true;
}

Map *map_generate(uint64_t track_seed, Error *error) {
  Draft draft = {.world = &maze_world};
  return draft_finish(&draft, maze_generate(track_seed, &draft.maze, error), error);
}
