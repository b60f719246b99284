#include "oracle/arena.h"

#include <math.h>
#include <string.h>

static const double step = 0.05;

// Each draw from the noise stream gives two numbers of 16 bits.
static void draw_pair(OracleTrial *trial, double *first, double *second) {
  uint32_t bits = random_bits(&trial->noise);
  *first = (bits >> 16) / 65535.0;
  *second = (bits & 0xffff) / 65535.0;
}

static void draw(OracleTrial *trial) {
  draw_pair(trial, &trial->draws.slip, &trial->draws.motors);
  draw_pair(trial, &trial->draws.sound, &trial->draws.light);
}

static double light(const OracleTrial *trial) {
  const ArenaParams *p = &trial->params;
  double distance = sqrt(trial->x * trial->x + trial->y * trial->y);
  double aim = trial->heading + p->light_axis * M_PI / 180;
  double cos_bearing = -(trial->x * cos(aim) + trial->y * sin(aim)) / distance;
  double seen = fmax(0, (cos_bearing - trial->view_edge) / (1 - trial->view_edge));
  double lamp = p->light_strength / (distance * distance) * seen * fmax(0, -trial->y / distance);
  return fmin(p->light_saturation, p->light_ambient + lamp);
}

static double sound(const OracleTrial *trial) {
  const ArenaParams *p = &trial->params;
  double distance = sqrt(trial->x * trial->x + trial->y * trial->y);
  double ripple = sin(2 * M_PI * (trial->x / p->ripple_length + p->ripple_phase_x)) *
                  sin(2 * M_PI * (trial->y / p->ripple_length + p->ripple_phase_y));
  double source =
      p->sound_strength / (1 + distance / p->sound_reach) * (1 + p->ripple_depth * ripple);
  double motors = p->motor_noise * (1 + p->motor_jitter * (2 * trial->draws.motors - 1));
  return sqrt(source * source + motors * motors);
}

static double recall(const OracleTrial *trial, const double *memory, int age) {
  return memory[trial->moves < age ? 0 : (trial->moves - age) % MEMORY_SLOTS];
}

static int sound_equations(const OracleTrial *trial) {
  double now = recall(trial, trial->sounds, 0);
  double past = recall(trial, trial->sounds, trial->params.sound_memory);
  if (now > past + trial->params.sound_rise) {
    return 0;
  }
  if (now < past + trial->params.sound_fall) {
    return 1;
  }
  return now >= past ? 2 : 3;
}

static int light_equations(const OracleTrial *trial) {
  double now = recall(trial, trial->lights, 0) - trial->imprint;
  double past = recall(trial, trial->lights, trial->params.light_memory) - trial->imprint;
  bool backward = trial->left_wheel + trial->right_wheel < 0;
  if (now < trial->params.light_threshold) {
    return 6;
  }
  if (now < past + trial->params.light_fall) {
    return backward ? 5 : 6;
  }
  return backward ? 5 : 4;
}

static void sense(OracleTrial *trial) {
  const ArenaParams *p = &trial->params;
  int slot = trial->moves % MEMORY_SLOTS;
  trial->sounds[slot] = sound(trial) + p->sound_noise * trial->draws.sound;
  trial->lights[slot] = light(trial) + p->light_noise * trial->draws.light;
  if (trial->moves % p->imprint_period == 0) {
    trial->imprint = trial->lights[slot];
  }
  memset(trial->inputs, 0, sizeof trial->inputs);
  if (p->senses != SENSES_LIGHT && trial->moves % p->sound_period == 0) {
    trial->inputs[sound_equations(trial)] = 1;
  }
  if (p->senses != SENSES_SOUND && trial->moves % p->light_period == 0) {
    trial->inputs[light_equations(trial)] = 1;
  }
}

static void behave(OracleTrial *trial, int behaviour) {
  double fast = copysign(trial->params.robot_speed, trial->left_wheel + trial->right_wheel);
  if (behaviour == 1) {
    trial->left_wheel = -trial->left_wheel;
    trial->right_wheel = -trial->right_wheel;
  } else if (behaviour > 1) {
    fast = behaviour == 3 ? -fast : fast;
    double slow = fast * trial->params.inner_wheel;
    bool anticlockwise = behaviour == 2;
    trial->left_wheel = anticlockwise ? fmin(fast, slow) : fmax(fast, slow);
    trial->right_wheel = anticlockwise ? fmax(fast, slow) : fmin(fast, slow);
  } else if (trial->params.behaviour_0 == OUTPUT_0_STRAIGHTENS) {
    trial->left_wheel = trial->right_wheel = fast;
  }
}

static void think(OracleTrial *trial) {
  const double *x = trial->inputs;
  double advice[4] = {x[0] + x[4], x[1] + x[5], x[2] + x[6], x[3]};
  double senses = advice[0] + advice[1] + advice[2] + advice[3];
  if (senses == 0) {
    return;
  }
  double drives[4] = {0};
  int winner = 0;
  for (int j = 0; j < 4; j++) {
    for (int i = 0; i < 7; i++) {
      drives[j] += trial->weights[i][j] * x[i];
    }
    winner = drives[j] > drives[winner] ? j : winner;
  }
  behave(trial, winner);
  for (int j = 0; j < 4; j++) {
    double y = trial->params.teacher ? advice[j] * (senses == 2 ? 0.5 : trial->params.teacher_alone)
                                     : 1 / (1 + exp(-drives[j]));
    for (int i = 0; i < 7; i++) {
      trial->weights[i][j] += trial->learning_rate * y * (x[i] - y * trial->weights[i][j]);
    }
  }
}

void oracle_start(OracleTrial *trial, const Settings *settings, uint64_t seed) {
  *trial = (OracleTrial){.learning_rate = settings_find(settings, "learning_rate")->value,
                         .noise = random_stream(seed, "noise")};
  settings_read(settings, arena_params, &trial->params);
  const ArenaParams *p = &trial->params;
  trial->view_edge = cos(p->light_half_angle * M_PI / 180);
  Random start = random_stream(seed, "start");
  double column = random_below(&start, 7);
  double row = random_below(&start, 7);
  trial->x = ((p->start_column < 0 ? column : p->start_column) - 3) * p->cell_size;
  trial->y = -((p->start_row < 0 ? row : p->start_row) + 0.5) * p->cell_size;
  trial->heading = M_PI * (2.0 * random_unit(&start) - 1);
  trial->left_wheel = trial->right_wheel = p->robot_speed;
  Random weights = random_stream(seed, "weights");
  double largest = settings_find(settings, "initial_weight")->value;
  for (int i = 0; i < 7; i++) {
    for (int j = 0; j < 4; j++) {
      trial->weights[i][j] = largest * random_unit(&weights);
    }
  }
  draw(trial);
  sense(trial);
}

bool oracle_move(OracleTrial *trial) {
  const ArenaParams *p = &trial->params;
  think(trial);
  draw(trial);
  double slip = (double)p->yaw_noise * p->robot_speed * (2 * trial->draws.slip - 1);
  trial->heading += (trial->right_wheel - trial->left_wheel + slip) / p->axle_length * step;
  trial->heading -= 2 * M_PI * ((trial->heading > M_PI) - (trial->heading < -M_PI));
  double speed = (trial->left_wheel + trial->right_wheel) / 2;
  trial->x += speed * cos(trial->heading) * step;
  trial->y += speed * sin(trial->heading) * step;
  trial->moves++;
  sense(trial);
  double goal = p->goal_radius * p->cell_size;
  trial->arrived = trial->x * trial->x + trial->y * trial->y <= goal * goal;
  return !trial->arrived && trial->moves * step < p->time_limit - step / 2;
}
