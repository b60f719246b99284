// Whether a controller, a robot and a map have what each needs of the others.
#pragma once

#include "maze/model.h"

// The first needs only the model's spec and parameters, and the second its map too.
bool maze_check_robot(const MazeModel *model, Error *error);
bool maze_check_needs(const MazeModel *model, Error *error);
// World's `suit_map`.
void maze_suit_map(Spec *spec);
