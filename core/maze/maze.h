// The world of Pugh, Soltoggio and Stanley, "Real-time Hebbian Learning from Autoencoder Features
// for Control Tasks". Its map is a MazeMap; with none, it generates a track from `track_seed`.
#pragma once

#include "base/world.h"

extern const World maze_world;
