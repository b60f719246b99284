#include "maze/sensor_damage.h"

#include "base/random.h"
#include "maze/controller.h"

#include <assert.h>

#define ROW(member, type)                                                                          \
  PARAM(SensorDamage, member, type), .live = true, .is_damage = true, .source = SOURCE_ASSUMED

static const char *const order_words[] = {"straight", "mirrored", "shuffled", NULL};

const Param sensor_damage_params[] = {
    {ROW(sensor_loss, PARAM_REAL), .high = 1,
     .meaning = "Damage: the share of the rangefinders that read 0. The seed chooses which."},
    {ROW(sensor_stuck, PARAM_REAL), .high = 1,
     .meaning = "Damage: the share of the rangefinders that read 1. The seed chooses which."},
    {ROW(sensor_flip, PARAM_REAL), .high = 1,
     .meaning = "Damage: the share of the rangefinders that read 1 - x. The seed chooses which."},
    {ROW(sensor_order, PARAM_CHOICE), .choices = order_words,
     .meaning = "Damage: the order in which the rangefinders' readings arrive. The seed chooses a "
                "shuffled one."},
    {ROW(damage_modulation, PARAM_BOOLEAN),
     .meaning = "Whether the modulation front_range is worked out from the damaged readings."},
    {0},
};

bool sensor_damage_build(SensorDamage *damage, Model *model, const Rays *rays, Error *error) {
  *damage =
      (SensorDamage){.noise = damage_read(&model->spec.settings).sensor_noise, .fan = rays->fan};
  settings_read(&model->spec.settings, sensor_damage_params, damage);
  float faulty = damage->sensor_loss + damage->sensor_stuck + damage->sensor_flip;
  if (faulty > 1.000001f) {
    return FAIL(error, ERROR_INVALID, "params",
                "sensor_loss, sensor_stuck and sensor_flip add up to %g; their sum must be at most "
                "1, because a rangefinder can have only one fault",
                (double)faulty);
  }
  damage->has_faults = faulty > 0;
  if (damage->has_faults || damage->sensor_order != ORDER_STRAIGHT || damage->noise > 0) {
    damage->apply = SIMD_PICK(model->simd, sensor_damage_apply);
  }
  Interface interface = spec_interface(&model->spec);
  for (size_t kind = 0; interface.sensors[kind].name; kind++) {
    SensorKind sensors = {interface.sensors[kind].first, interface.sensors[kind].count,
                          .low = kind == SENSORS_BUMPERS ? -1 : 0, .high = 1};
    if (kind == SENSORS_RAYS) {
      sensors.high = ray_full_scale(rays->reading, rays->length);
    }
    if (sensors.count > 0) {
      damage->kinds[damage->kind_count++] = sensors;
    }
  }
  damage->faults_at = layout_reserve(&model->layout, 3 * lanes_padded(rays->count) * sizeof(float));
  return true;
}

// With `moves_all`, this is Sattolo's form, in which no item keeps its place.
static void shuffle(int32_t *items, size_t count, Random random, bool moves_all) {
  assert(count > 0);
  for (size_t last = count - 1; last > 0; last--) {
    uint32_t other = random_below(&random, (uint32_t)last + !moves_all);
    int32_t kept = items[last];
    items[last] = items[other];
    items[other] = kept;
  }
}

static size_t share_of(float share, size_t count) {
  return (size_t)(share * (float)count + 0.5f);
}

// The seed ranks the rays. Lost ones are taken from the top of that ranking and stuck ones from the
// bottom, so a greater share adds to the rays that a smaller one has.
static void choose_faults(const SensorDamage *damage, RayFaults faults, uint64_t seed) {
  size_t count = damage->kinds[0].count;
  int32_t ranks[RAYS_MAX];
  for (size_t ray = 0; ray < count; ray++) {
    ranks[ray] = (int32_t)ray;
  }
  shuffle(ranks, count, random_stream(seed, "faulty rays"), false);
  size_t lost = share_of(damage->sensor_loss, count);
  size_t stuck = share_of(damage->sensor_stuck, count);
  size_t flipped = share_of(damage->sensor_flip, count);
  float full = damage->kinds[0].high;
  for (size_t place = 0; place < count; place++) {
    size_t rank = (size_t)ranks[faults.sources[place]];
    if (rank < lost) {
      faults.scales[place] = 0;
    } else if (rank + stuck >= count) {
      faults.scales[place] = 0;
      faults.offsets[place] = full;
    } else if (rank < lost + flipped) {
      faults.scales[place] = -1;
      faults.offsets[place] = full;
    }
  }
}

void sensor_damage_choose(const SensorDamage *damage, State *state) {
  if (!damage->apply) {
    return;
  }
  size_t count = damage->kinds[0].count;
  RayFaults faults = ray_faults(damage, state);
  for (size_t place = 0; place < lanes_padded(count); place++) {
    bool is_mirrored = damage->sensor_order == ORDER_MIRRORED && place < damage->fan;
    faults.sources[place] = (int32_t)(is_mirrored ? damage->fan - 1 - place : place);
    faults.scales[place] = 1;
    faults.offsets[place] = 0;
  }
  if (damage->sensor_order == ORDER_SHUFFLED) {
    shuffle(faults.sources, count, random_stream((uint64_t)state->seed, "order of rays"), true);
  }
  choose_faults(damage, faults, (uint64_t)state->seed);
}

static const char *fault_word(RayFaults faults, size_t place) {
  if (faults.scales[place] == 0) {
    return faults.offsets[place] == 0 ? "lost" : "stuck";
  }
  return faults.scales[place] < 0 ? "flipped" : NULL;
}

void sensor_damage_write(Sink *sink, const SensorDamage *damage, const State *state) {
  if (!damage->has_faults && damage->sensor_order == ORDER_STRAIGHT) {
    sink_word(sink, NULL);
    return;
  }
  RayFaults faults = ray_faults(damage, state);
  size_t count = damage->kinds[0].count;
  sink_open_object(sink);
  sink_open_list(sink_at(sink, "sources"));
  for (size_t place = 0; place < count; place++) {
    sink_integer(sink, faults.sources[place]);
  }
  sink_close_list(sink);
  sink_open_list(sink_at(sink, "faults"));
  for (size_t place = 0; place < count; place++) {
    sink_word(sink, fault_word(faults, place));
  }
  sink_close_list(sink);
  sink_close_object(sink);
}
