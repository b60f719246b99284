// The autopilot's tick, and building the model, on maps made from the default track.
//
// Walls are held against Box2D, which casts the same rays from the same poses but moves nothing,
// and builds its tree of the same walls. With many crumbs, only the estimate is judged.
#include "base/random.h"
#include "bench/maze/box2d_peer.h"
#include "maze/geometry.h"
#include "oracle/maze_rig.h"
#include "scale.h"

enum { LAP = 1700, POSE_EVERY = 10, POSES = LAP / POSE_EVERY, SPACING = 3200 };

static Pose poses[POSES];

static void record_lap(void) {
  Rig rig = rig_start("client", &two_detours, 0, WITH({"train_ticks", LAP}));
  for (int i = 0; i < POSES; i++) {
    rig_step(&rig, 0, POSE_EVERY);
    poses[i] = rig_pose(&rig);
  }
  rig_stop(&rig);
}

// Each gives wall `i` of a map of `count`. All but the first keep the track's own walls first.

static Segment cut_wall(size_t i, size_t count, Random *random) {
  (void)random;
  size_t pieces = count / two_detours.wall_count;
  const Segment *wall = &two_detours.walls[i / pieces];
  Point from = between(segment_from(wall), segment_to(wall), (double)(i % pieces) / (double)pieces);
  Point to =
      between(segment_from(wall), segment_to(wall), (double)(i % pieces + 1) / (double)pieces);
  return (Segment){(float)from.x, (float)from.y, (float)to.x, (float)to.y};
}

static Segment copied_wall(size_t i, size_t count, Random *random) {
  (void)random;
  size_t side = (size_t)ceil(sqrt((double)count / (double)two_detours.wall_count));
  size_t copy = i / two_detours.wall_count;
  size_t row = copy / side;
  Vector by = {(float)(copy % side * SPACING), (float)(row * SPACING)};
  Segment wall = two_detours.walls[i % two_detours.wall_count];
  return (Segment){wall.x1 + by.x, wall.y1 + by.y, wall.x2 + by.x, wall.y2 + by.y};
}

static bool is_clear_of_lap(const Segment *wall) {
  for (int i = 0; i < POSES; i++) {
    Point at = {(double)poses[i].x, (double)poses[i].y};
    if (gap_squared(segment_from(wall), segment_to(wall), at) < 40 * 40) {
      return false;
    }
  }
  return true;
}

static Segment strewn_wall(size_t i, Random *random, float spread, float length) {
  while (i >= two_detours.wall_count) {
    Vector from = {random_between(random, -spread, spread),
                   random_between(random, -spread, spread) + 1000};
    Vector way = direction(random_between(random, -PI, PI));
    Segment wall = {from.x, from.y, from.x + length * way.x, from.y + length * way.y};
    if (is_clear_of_lap(&wall)) {
      return wall;
    }
  }
  return two_detours.walls[i];
}

static Segment short_wall(size_t i, size_t count, Random *random) {
  (void)count;
  return strewn_wall(i, random, 2500, 15);
}

static Segment long_wall(size_t i, size_t count, Random *random) {
  (void)count;
  return strewn_wall(i, random, 50000, 20000);
}

static const struct Walls {
  const char *name;
  Segment (*wall)(size_t i, size_t count, Random *random);
  size_t times, rays;
  const char *reason;
} kinds[] = {
    {"the track", copied_wall, 1, 11},
    {"the track", copied_wall, 1, 360},
    {"the track", copied_wall, 1, 1024},
    {"copies of the track", copied_wall, 100, 11},
    {"copies of the track", copied_wall, 3900, 11},
    {"the track in pieces", cut_wall, 10, 11},
    {"the track in pieces", cut_wall, 100, 11},
    {"the track in pieces", cut_wall, 100, 360},
    {"the track in pieces", cut_wall, 1000, 11, "a cell on a wall holds dozens of its pieces"},
    {"a thicket", short_wall, 100, 11},
    {"a thicket", short_wall, 3900, 11},
    {"a thicket", short_wall, 3900, 360},
    {"long crossing walls", long_wall, 100, 11},
    {"long crossing walls", long_wall, 3900, 11},
};

static void build_model(void *spec) {
  Error error = {0};
  Model *model = maze_world.model_create(spec, simd_best(), &error);
  require(model, error.message);
  maze_world.model_destroy(model);
}

static void build_tree(void *argument) {
  const MazeMap *map = argument;
  box2d_destroy(box2d_create(&map->walls->x1, map->wall_count, ORACLE_RAYS));
}

static void cast_lap(void *peer) {
  for (int i = 0; i < POSES; i++) {
    box2d_cast(peer, poses[i].x, poses[i].y, poses[i].heading);
  }
}

// A client that never turns is soon held by a wall. Only the estimate of that tick is judged.
static void note_contact(const MazeMap *map) {
  enum { STOP = 1, TICKS = 1000 };
  Rig rig = rig_start("client", map, 0, WITH({"on_contact", STOP}));
  rig_step(&rig, 0, TICKS);
  char work[160];
  snprintf(work, sizeof work, "maze tick in contact, %zu walls", map->wall_count);
  tick_time(work, rig.model, rig.state, TICKS);
  rig_stop(&rig);
}

static void compare_walls(const struct Walls *kind, const MazeMap *map) {
  char work[160];
  Rig rig =
      rig_start("client", map, 0, WITH({"ray_count", (double)kind->rays}, {"train_ticks", LAP}));
  struct Box2dPeer *peer = box2d_create(&map->walls->x1, map->wall_count, kind->rays);
  snprintf(work, sizeof work, "maze tick, %zu rays, %zu walls: %s", kind->rays, map->wall_count,
           kind->name);
  report_peer(work, tick_time(work, rig.model, rig.state, LAP), "Box2D, rays alone",
              best_time(cast_lap, peer) / POSES, kind->reason);
  if (kind->times >= 100 && kind->rays == ORACLE_RAYS) {
    Spec spec = rig_spec("client", map, NULL);
    snprintf(work, sizeof work, "building a model, %zu walls: %s", map->wall_count, kind->name);
    report_within_three(work, best_time(build_model, &spec), "Box2D's tree",
                        best_time(build_tree, (void *)map),
                        "a long wall is listed in dozens of cells, and in a tree once");
    note_contact(map);
  }
  box2d_destroy(peer);
  rig_stop(&rig);
}

void bench_walls(void) {
  record_lap();
  for (const struct Walls *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++) {
    MazeMap map = two_detours;
    map.crumb_count = 0;
    map.wall_count *= kind->times;
    map.walls = calloc(map.wall_count, sizeof *map.walls);
    require(map.walls, "out of memory");
    Random random = random_stream(0, "walls");
    for (size_t i = 0; i < map.wall_count; i++) {
      map.walls[i] = kind->wall(i, map.wall_count, &random);
    }
    compare_walls(kind, &map);
    free(map.walls);
  }
}

void bench_crumbs(void) {
  for (int count = 1; count <= MAZE_CRUMBS_MAX; count *= 10) {
    char work[160];
    snprintf(work, sizeof work, "maze tick, %d crumbs", count);
    Rig rig = rig_start("client", &two_detours, 0,
                        WITH({"crumb_seed", 1}, {"crumb_count", count}, {"train_ticks", LAP}));
    tick_time(work, rig.model, rig.state, LAP);
    rig_stop(&rig);
  }
}
