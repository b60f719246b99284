#include "arena/scene.h"

#include "arena/model.h"

// The lattice covers the grid and a margin, finely enough to show the ripple in the sound.
enum { MARGIN_CELLS = 2, SAMPLES_PER_CELL = 6 };
enum { SAMPLES = (GRID_SIDE + 2 * MARGIN_CELLS) * SAMPLES_PER_CELL + 1 };

typedef struct {
  float left, bottom, side;
} Lattice;

// Each sample is taken with the light sensor aimed at the lamp.
static void write_samples(Sink *sink, const ArenaModel *model, Lattice lattice, bool light) {
  float axis = model->params.light_axis * RADIANS_PER_DEGREE;
  sink_open_list(sink);
  for (size_t row = 0; row < SAMPLES; row++) {
    Pose poses[SAMPLES];
    for (size_t column = 0; column < SAMPLES; column++) {
      float x = lattice.left + lattice.side * (float)column / (SAMPLES - 1);
      float y = lattice.bottom + lattice.side * (float)row / (SAMPLES - 1);
      Vector lit = from_lamp(&model->params, x, y);
      poses[column] = (Pose){x, y, angle_of((Vector){-lit.x, -lit.y}) - axis};
    }
    ArenaReading readings[SAMPLES];
    arena_readings(&model->base.spec, poses, SAMPLES, readings);
    float values[SAMPLES];
    for (size_t column = 0; column < SAMPLES; column++) {
      values[column] = light ? readings[column].light : readings[column].sound;
    }
    sink_reals(sink, values, SAMPLES);
  }
  sink_close_list(sink);
}

static void write_fields(Sink *sink, const ArenaModel *model) {
  float cell = model->params.cell_size;
  float side = (GRID_SIDE + 2 * MARGIN_CELLS) * cell;
  Lattice lattice = {-side / 2, -(GRID_SIDE + MARGIN_CELLS) * cell, side};
  sink_open_object(sink);
  sink_real(sink_at(sink, "left"), lattice.left);
  sink_real(sink_at(sink, "bottom"), lattice.bottom);
  sink_real(sink_at(sink, "right"), lattice.left + side);
  sink_real(sink_at(sink, "top"), lattice.bottom + side);
  sink_integer(sink_at(sink, "columns"), SAMPLES);
  sink_integer(sink_at(sink, "rows"), SAMPLES);
  write_samples(sink_at(sink, "light"), model, lattice, true);
  write_samples(sink_at(sink, "sound"), model, lattice, false);
  sink_close_object(sink);
}

static void write_grid(Sink *sink, float cell) {
  sink_open_object(sink);
  sink_real(sink_at(sink, "left"), -GRID_SIDE * cell / 2);
  sink_real(sink_at(sink, "top"), 0);
  sink_real(sink_at(sink, "cell_size"), cell);
  sink_integer(sink_at(sink, "columns"), GRID_SIDE);
  sink_integer(sink_at(sink, "rows"), GRID_SIDE);
  sink_close_object(sink);
}

static void write_point(Sink *sink, float x, float y) {
  sink_open_object(sink);
  sink_real(sink_at(sink, "x"), x);
  sink_real(sink_at(sink, "y"), y);
  sink_close_object(sink);
}

void arena_write_scene(Sink *sink, const Model *model, const State *state) {
  (void)state;
  const ArenaModel *arena = (const ArenaModel *)model;
  const ArenaParams *params = &arena->params;
  sink_open_object(sink);
  write_point(sink_at(sink, "source"), 0, 0);
  write_point(sink_at(sink, "lamp"), params->lamp_x, params->lamp_y);
  write_point(sink_at(sink, "speaker"), params->speaker_x, params->speaker_y);
  sink_real(sink_at(sink, "goal_radius"), params->goal_radius * params->cell_size);
  write_grid(sink_at(sink, "grid"), params->cell_size);
  sink_real(sink_at(sink, "robot_radius"), params->robot_radius);
  sink_real(sink_at(sink, "field_of_view"), 2 * params->light_half_angle * RADIANS_PER_DEGREE);
  sink_real(sink_at(sink, "view_axis"), params->light_axis * RADIANS_PER_DEGREE);
  sink_real(sink_at(sink, "tick_seconds"),
            1 / (float)(MOVES_PER_SECOND * arena->controller->ticks_per_move));
  write_fields(sink_at(sink, "fields"), arena);
  sink_close_object(sink);
}
