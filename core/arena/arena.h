// The world of Hubert, Matsuda and Ikegami, "Hebbian Learning in a Multimodal Environment". Its map
// is an ArenaMap of measured readings; with none, it uses its own model of light and sound.
#pragma once

#include "base/world.h"

extern const World arena_world;
