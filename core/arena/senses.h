// From fields to readings, from readings to the seven binary inputs, and from those to the teacher.
#pragma once

#include "arena/model.h"

enum { SOUND_LOUDER, SOUND_QUIETER, SOUND_HARDLY_LOUDER, SOUND_HARDLY_QUIETER };
enum { LIGHT_AHEAD, LIGHT_BACKING, LIGHT_LOST };

// A memory's readings from `age` moves ago, in every lane.
// NOLINTBEGIN(bugprone-macro-parentheses): `memory` names a member
#define RECALL(memory, age)                                                                        \
  ACROSS(ArenaState, memory[(lanes.newest - (uint32_t)(age)) % MEMORY_SLOTS])
// NOLINTEND(bugprone-macro-parentheses)

KERNEL int32_t held_period(const ArenaParams *params, int32_t period) {
  return period > params->input_hold ? period : params->input_hold;
}

KERNEL int32_t older(int32_t age, int32_t period) {
  return pick(age + 1 == period, 0, age + 1);
}

// Lets a move's time pass.
KERNEL void senses_age(Lanes lanes) {
  int32_t sound_period = held_period(lanes.params, lanes.params->sound_period);
  int32_t light_period = held_period(lanes.params, lanes.params->light_period);
  EACH_LANE {
    ROBOT(sound_age) = older(ROBOT(sound_age), sound_period);
    ROBOT(light_age) = older(ROBOT(light_age), light_period);
    ROBOT(imprint_age) = older(ROBOT(imprint_age), lanes.params->imprint_period);
  }
}

// The sound is a power, with the sign of a map's reading.
KERNEL void senses_meet_fields(Lanes lanes, float *light, float *sound) {
  const ArenaMap *map = lanes.model->base.spec.map;
  if (map) {
    const ArenaMap own = *map; // the stores below could otherwise alias it
    EACH_LANE {
      Vector at = from_lamp(lanes.params, ROBOT(x), ROBOT(y));
      light[lane] = field_at(&own.light, at.x, at.y, ROBOT(heading));
    }
    EACH_LANE {
      Vector at = from_speaker(lanes.params, ROBOT(x), ROBOT(y));
      float reading = field_at(&own.sound, at.x, at.y, ROBOT(heading));
      sound[lane] = reading * fabsf(reading);
    }
    return;
  }
  LightSensor sensor = lanes.model->sensor;
  EACH_LANE {
    light[lane] = light_at(lanes.params, sensor, from_lamp(lanes.params, ROBOT(x), ROBOT(y)),
                           ROBOT(lamp_distance), (Vector){ROBOT(facing_x), ROBOT(facing_y)});
  }
  EACH_LANE {
    sound[lane] = sound_power_at(lanes.params, from_speaker(lanes.params, ROBOT(x), ROBOT(y)),
                                 ROBOT(speaker_distance));
  }
}

// Writes the memories' newest readings.
KERNEL void senses_read(Lanes lanes) {
  const ArenaParams *params = lanes.params;
  float light[LANES_MAX];
  float sound[LANES_MAX];
  senses_meet_fields(lanes, light, sound);
  float hum = params->motor_noise * params->motor_noise;
  EACH_LANE {
    // The field holds the motors' steady power, so only the variation in it is added.
    float stray = params->motor_jitter * (2 * second_unit(ROBOT(motor_draw)) - 1);
    float power = fabsf(fabsf(sound[lane]) + hum * stray * (2 + stray));
    float heard = copysignf(sqrtf(power), sound[lane]);
    RECALL(sound_memory, 0)[lane] = heard + params->sound_noise * first_unit(ROBOT(sensor_draw));
    RECALL(light_memory, 0)
    [lane] = light[lane] + params->light_noise * second_unit(ROBOT(sensor_draw));
  }
  float deviation = params->damage.sensor_noise;
  if (deviation > 0) {
    float *sounds = RECALL(sound_memory, 0);
    float *lights = RECALL(light_memory, 0);
    EACH_LANE {
      sounds[lane] += deviation * noise_draw(ROBOT(sensor_draw), NOISE_OF_READINGS);
      lights[lane] += deviation * noise_draw(ROBOT(sensor_draw), NOISE_OF_READINGS + 1);
    }
  }
}

// The paper's equations 1 to 4. The first that holds wins, so they are applied last to first.
KERNEL int32_t sound_input(const ArenaParams *params, float change) {
  int32_t input = pick(change >= 0, SOUND_HARDLY_LOUDER, SOUND_HARDLY_QUIETER);
  input = pick(change < params->sound_fall, SOUND_QUIETER, input);
  return pick(change > params->sound_rise, SOUND_LOUDER, input);
}

// Equations 5 to 9.
KERNEL int32_t light_input(const ArenaParams *params, float above_imprint, float change,
                           int32_t travel) {
  int32_t input = pick(change < params->light_fall, LIGHT_LOST, LIGHT_AHEAD);
  input = pick(travel < 0, LIGHT_BACKING, input);
  return pick(above_imprint < params->light_threshold, LIGHT_LOST, input);
}

// `hold` is 0 for a sense that is off.
KERNEL int32_t input_when_due(int32_t fresh, int32_t last, int32_t age, int32_t hold) {
  return pick(age < hold, pick(age == 0, fresh, last), NO_INPUT);
}

// Turns the memories into inputs.
KERNEL void senses_code(Lanes lanes) {
  const ArenaParams *params = lanes.params;
  int32_t sound_hold = params->senses == SENSES_LIGHT ? 0 : params->input_hold;
  int32_t light_hold = params->senses == SENSES_SOUND ? 0 : params->input_hold;
  const float *old_sound = RECALL(sound_memory, params->sound_memory);
  const float *old_light = RECALL(light_memory, params->light_memory);
  EACH_LANE {
    float light = RECALL(light_memory, 0)[lane];
    float kept = ROBOT(imprint);
    float imprint = ROBOT(imprint_age) == 0 ? light : kept;
    int32_t heard = sound_input(params, RECALL(sound_memory, 0)[lane] - old_sound[lane]);
    int32_t seen = light_input(params, light - imprint, light - old_light[lane], ROBOT(travel));
    ROBOT(imprint) = imprint;
    ROBOT(sound_input) = input_when_due(heard, ROBOT(sound_input), ROBOT(sound_age), sound_hold);
    ROBOT(light_input) = input_when_due(seen, ROBOT(light_input), ROBOT(light_age), light_hold);
  }
}

// Each sense's input i is taught to give output i.
KERNEL int32_t taught_output(int32_t input) {
  return input < SOUND_INPUTS ? input : input - SOUND_INPUTS;
}

// One of the seven inputs, as 0 or 1.
KERNEL float input_level(Lanes lanes, size_t lane, int32_t input) {
  int32_t on = input < SOUND_INPUTS ? ROBOT(sound_input) : ROBOT(light_input);
  return only_if(on == taught_output(input), 1);
}

// One of the teacher's four outputs: a half for each sense that asks for it.
KERNEL float teacher_level(Lanes lanes, size_t lane, int32_t output) {
  int32_t sound = ROBOT(sound_input);
  int32_t light = ROBOT(light_input);
  int32_t alone = (sound == NO_INPUT) | (light == NO_INPUT);
  float share = 0.5f + only_if(alone, lanes.params->teacher_alone - 0.5f);
  return only_if(sound == output, share) + only_if(light == output, share);
}

// Writes the observation of each lane, with `stride` floats from one input to the next.
KERNEL void senses_observe(Lanes lanes, float *observation, size_t stride) {
  for (int32_t input = 0; input < INPUTS; input++) {
    EACH_LANE {
      observation[(size_t)input * stride + lane] = input_level(lanes, lane, input);
    }
  }
}

// The same for the teacher's advice, which is zeros when the teacher is off.
KERNEL void senses_advise(Lanes lanes, float *advice, size_t stride) {
  bool is_on = lanes.params->teacher;
  for (int32_t output = 0; output < OUTPUTS; output++) {
    EACH_LANE {
      advice[(size_t)output * stride + lane] = only_if(is_on, teacher_level(lanes, lane, output));
    }
  }
}
