// Rangefinders of the default length and spread, cast by Box2D.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// `walls` is x1, y1, x2 and y2 for each.
struct Box2dPeer *box2d_create(const float *walls, size_t count, size_t rays);
void box2d_destroy(struct Box2dPeer *peer);
// The sum of the ranges.
float box2d_cast(const struct Box2dPeer *peer, float x, float y, float heading);

#ifdef __cplusplus
}
#endif
