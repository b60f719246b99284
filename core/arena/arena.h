// The world of Hubert, Matsuda and Ikegami, "Hebbian Learning in a Multimodal Environment". Its map
// is an ArenaMap of measured readings; with none, it uses its own model of light and sound.
#pragma once

#include "base/world.h"

extern const World arena_world;

typedef struct {
  float light, sound;
} ArenaReading;

// What a robot reads at each pose when nothing is random, which is what an ArenaMap holds. The
// sound includes the steady hum of the motors, as a measured one does.
void arena_readings(const Spec *spec, const Pose *poses, size_t count, ArenaReading *readings);
