#include "maps/export.h"

#include "arena/arena.h"
#include "maps/formats.h"
#include "maze/generator.h"
#include "maze/maze.h"

// A square lattice around the start cells. Lengths are millimetres.
typedef struct {
  int spacing;
  int headings; // 0 for the sound, which is the same at all
} Survey;

enum { SURVEY_CENTER_Y = -750, SURVEY_REACH = 1500 };

// Five digits are more than a sensor gives.
static void write_place(FILE *stream, const Spec *spec, double x, double y, int headings) {
  ArenaReading reading;
  for (int i = 0; i < headings; i++) {
    Pose pose = stored_pose(x, y, 2 * M_PI * i / headings);
    arena_readings(spec, &pose, 1, &reading);
    fprintf(stream, "%g,%g,%g,%.5g,\n", x, y, 360.0 * i / headings, (double)reading.light);
  }
  if (headings == 0) {
    arena_readings(spec, &(Pose){(float)x, (float)y}, 1, &reading);
    fprintf(stream, "%g,%g,,,%.5g\n", x, y, (double)reading.sound);
  }
}

static void write_survey(FILE *stream, const Spec *spec, Survey survey) {
  for (int y = -SURVEY_REACH; y <= SURVEY_REACH; y += survey.spacing) {
    for (int x = -SURVEY_REACH; x <= SURVEY_REACH; x += survey.spacing) {
      write_place(stream, spec, x / 1000.0, (SURVEY_CENTER_Y + y) / 1000.0, survey.headings);
    }
  }
}

void map_write_fields(FILE *stream, const Spec *spec) {
  fputs("x,y,heading_deg,light,sound\n", stream);
  write_survey(stream, spec, (Survey){.spacing = 25, .headings = 72});
  write_survey(stream, spec, (Survey){.spacing = 5});
}

Map *map_generate(uint64_t track_seed, Error *error) {
  MapDraft draft = {.world = &maze_world};
  return draft_finish(&draft, maze_generate(track_seed, &draft.maze, error), error);
}
