#include "box2d_peer.h"

#include <box2d/box2d.h>

#include <vector>

namespace {

constexpr float ray_length = 200;

class Nearest : public b2RayCastCallback {
public:
  float ReportFixture(b2Fixture * /*fixture*/, const b2Vec2 & /*point*/, const b2Vec2 & /*normal*/,
                      float fraction) override {
    share = fraction;
    return fraction; // clips the ray, so that only nearer walls follow
  }
  float range() const {
    return share * ray_length;
  }

private:
  float share = 1;
};

} // namespace

struct Box2dPeer {
  b2World world{b2Vec2(0, 0)};
  std::vector<b2Vec2> rays;
};

Box2dPeer *box2d_create(const float *walls, size_t count, size_t rays) {
  auto *peer = new Box2dPeer;
  b2BodyDef fixed;
  b2Body *body = peer->world.CreateBody(&fixed);
  for (const float *wall = walls; wall < walls + 4 * count; wall += 4) {
    b2EdgeShape edge;
    edge.SetTwoSided(b2Vec2(wall[0], wall[1]), b2Vec2(wall[2], wall[3]));
    body->CreateFixture(&edge, 0);
  }
  for (size_t ray = 0; ray < rays; ray++) {
    float share = static_cast<float>(ray) / static_cast<float>(rays - 1);
    peer->rays.push_back(ray_length * b2Rot(b2_pi * (0.5f - share)).GetXAxis());
  }
  return peer;
}

void box2d_destroy(Box2dPeer *peer) {
  delete peer;
}

float box2d_cast(const Box2dPeer *peer, float x, float y, float heading) {
  b2Transform robot(b2Vec2(x, y), b2Rot(heading));
  float sum = 0;
  for (b2Vec2 ray : peer->rays) {
    Nearest nearest;
    peer->world.RayCast(&nearest, robot.p, b2Mul(robot, ray));
    sum += nearest.range();
  }
  return sum;
}
