#include <enki/PhysicalEngine.h>
#include <enki/robots/e-puck/EPuck.h>

// Drives an e-puck with no sensors round an open floor.
extern "C" void enki_drive(long ticks) {
  Enki::World world;
  auto *robot = new Enki::EPuck(Enki::EPuck::CAPABILITY_NONE); // the world deletes it
  world.addObject(robot);
  robot->leftSpeed = 6;
  robot->rightSpeed = 12;
  for (long tick = 0; tick < ticks; tick++) {
    world.step(0.05);
  }
}
