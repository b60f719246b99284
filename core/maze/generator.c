// Builds a track on a plan's centre lines. Plans are drawn until one passes every check.
#include "maze/generator.h"

#include "maze/autopilot.h"
#include "maze/generator_plan.h"

#include <stdlib.h>

enum {
  WALLS_MAX = 6 * LINE_CORNERS_MAX,
  CRUMBS = 260,
  WAYPOINTS_MAX = 64,
  GATES = 1 + 2 * DETOURS,
  GATE_REACH = HALF_WIDTH_MAX + 40,
  WALL_MIN = 40,
  WEAVE_STEP = 290, // between waypoints, along the centre line
  ROUTE_DRAWS = 4,
};

// The defaults that the autopilot is made for, with a robot twice as wide for a margin.
static const MazeParams rehearsal = {.robot_radius = 20,
                                     .robot_speed = 5,
                                     .turn_rate = 4,
                                     .autopilot_gain = 0.2f,
                                     .waypoint_radius = 40,
                                     .train_ticks = INT32_MAX};

// Whole numbers make an exported track easy to edit.
static Vector rounded(Point point) {
  return (Vector){nearest_whole((float)point.x), nearest_whole((float)point.y)};
}

static Segment segment_between(Point from, Point to) {
  Vector first = rounded(from);
  Vector last = rounded(to);
  return (Segment){first.x, first.y, last.x, last.y};
}

// Appends the first corners of `legs` legs, going forwards or, if that is negative, backwards.
static void follow(CenterLine *ring, const CenterLine *line, int corner, int legs) {
  for (int i = 0; i < abs(legs); i++) {
    ring->corners[ring->legs++] = line->corners[legs > 0 ? (corner + i) % line->legs : corner - i];
  }
}

// Walls one side of a ring of centre lines: the left if `side` is 1, the right if it is -1. False
// if a wall between two sharp corners comes to nothing.
static bool wall_ring(MazeMap *map, const CenterLine *ring, double side) {
  Point posts[LINE_CORNERS_MAX];
  for (int i = 0; i < ring->legs; i++) {
    Corner corner = ring->corners[i];
    Point before = left_of(ring->corners[(i + ring->legs - 1) % ring->legs].at, corner.at);
    Point after = left_of(corner.at, ring->corners[(i + 1) % ring->legs].at);
    double mitre = side * corner.half_width / (1 + dot(before, after));
    posts[i] = moved(corner.at, moved(before, after, 1), mitre);
  }
  for (int i = 0; i < ring->legs; i++) {
    int next = (i + 1) % ring->legs;
    Point left = left_of(ring->corners[i].at, ring->corners[next].at);
    if (cross(minus(posts[next], posts[i]), left) < WALL_MIN) {
      return false;
    }
    map->walls[map->wall_count++] = segment_between(posts[i], posts[next]);
  }
  return true;
}

// Each detour bounds two areas: the land beyond it, and the island between it and the loop.
static bool build_walls(MazeMap *map, const TrackPlan *plan) {
  map->wall_count = 0;
  for (DetourSide side = 0; side < DETOURS; side++) {
    const CenterLine *detour = &plan->detours[side];
    int merge = plan->forks[side] + BYPASSED_LEGS;
    CenterLine beyond = {0};
    follow(&beyond, detour, 0, detour->legs);
    CenterLine island = beyond;
    follow(&beyond, &plan->loop, merge, plan->loop.legs - BYPASSED_LEGS);
    follow(&island, &plan->loop, merge, -BYPASSED_LEGS);
    double outward = side == DETOUR_OUTER ? 1 : -1;
    if (!wall_ring(map, &beyond, outward) || !wall_ring(map, &island, -outward)) {
      return false;
    }
  }
  return true;
}

// `share` of the way along a leg, and `offset` to the left of it.
static Point beside(const CenterLine *line, int leg, double share, double offset) {
  Point from = line->corners[leg].at;
  Point to = line->corners[leg + 1].at;
  return moved(between(from, to, share), left_of(from, to), offset);
}

static Segment line_across(const CenterLine *line, int leg) {
  return segment_between(beside(line, leg, 0.5, -GATE_REACH), beside(line, leg, 0.5, GATE_REACH));
}

static void place_gates(MazeMap *map, const TrackPlan *plan) {
  const CenterLine *loop = &plan->loop;
  const CenterLine *outer = &plan->detours[DETOUR_OUTER];
  const CenterLine *inner = &plan->detours[DETOUR_INNER];
  const Gate gates[GATES] = {
      {"lap", GATE_LAP, line_across(loop, 0)},
      {"main_past_outer_fork", GATE_OPTIMAL, line_across(loop, plan->forks[DETOUR_OUTER] + 1)},
      {"outer_detour", GATE_DETOUR, line_across(outer, outer->legs / 2)},
      {"main_past_inner_fork", GATE_OPTIMAL, line_across(loop, plan->forks[DETOUR_INNER] + 1)},
      {"inner_detour", GATE_DETOUR, line_across(inner, inner->legs / 2)},
  };
  for (map->gate_count = 0; map->gate_count < GATES; map->gate_count++) {
    map->gates[map->gate_count] = gates[map->gate_count];
  }
}

// Each leg gets a density of its own, so that places can be told apart.
static void scatter_crumbs(MazeMap *map, const TrackPlan *plan, Random *random) {
  const CenterLine *lines[] = {&plan->loop, &plan->detours[0], &plan->detours[1]};
  double upto[1 + DETOURS][LINE_CORNERS_MAX] = {0}; // the weight of a leg and all before it
  double total = 0;
  for (int line = 0; line <= DETOURS; line++) {
    for (int leg = 0; leg < lines[line]->legs; leg++) {
      total += leg_length(lines[line], leg) * (double)random_between(random, 0.25f, 1);
      upto[line][leg] = total;
    }
  }
  for (map->crumb_count = 0; map->crumb_count < CRUMBS; map->crumb_count++) {
    double pick = total * (double)random_unit(random);
    int line = 0;
    int leg = 0;
    while (line < DETOURS && upto[line][lines[line]->legs - 1] < pick) {
      line++;
    }
    while (leg < lines[line]->legs - 1 && upto[line][leg] < pick) {
      leg++;
    }
    double share = (double)random_unit(random);
    double offset = (HALF_WIDTH_MIN - 3) * (double)random_between(random, -1, 1);
    map->crumbs[map->crumb_count] = rounded(beside(lines[line], leg, share, offset));
  }
}

// Waypoints lie to the left and the right of the centre line in turn, so that the learner sees a
// wall coming on each side.
static void draw_route(MazeMap *map, const CenterLine *loop, Random *random) {
  map->waypoint_count = 0;
  double along = leg_length(loop, 0) * (double)random_between(random, 0.6f, 1);
  for (int leg = 0; leg < loop->legs; leg++) {
    double length = leg_length(loop, leg);
    while (along < length) {
      double offset = (map->waypoint_count % 2 ? -1 : 1) * (double)random_between(random, 60, 90);
      map->autopilot[map->waypoint_count++] = rounded(beside(loop, leg, along / length, offset));
      along += WEAVE_STEP * (double)random_between(random, 0.8f, 1.2f);
    }
    along -= length;
  }
  // The route ends on the centre line, halfway to the lap gate, which is where it starts.
  Vector start = map->autopilot[map->waypoint_count++] = rounded(beside(loop, 0, 0.25, 0));
  Vector way = {map->autopilot[0].x - start.x, map->autopilot[0].y - start.y};
  map->start = (Pose){start.x, start.y, angle_of(way)};
}

typedef enum { DRAW_GOOD, DRAW_BAD, DRAW_NO_MEMORY } Draw;

static Draw draw_track(MazeMap *map, TrackPlan *plan, Random *random, Error *error) {
  if (!track_plan_draw(plan, random) || !build_walls(map, plan)) {
    return DRAW_BAD;
  }
  Body body;
  Draw result =
      body_build(&body, map, &rehearsal, rehearsal.robot_speed, error) ? DRAW_BAD : DRAW_NO_MEMORY;
  for (int i = 0; i < ROUTE_DRAWS && result == DRAW_BAD; i++) {
    draw_route(map, &plan->loop, random);
    result = autopilot_rehearse(map, &rehearsal, &body, REHEARSE_FIRST_LAPS, NULL, &(Error){0})
                 ? DRAW_GOOD
                 : DRAW_BAD;
  }
  grid_clear(&body.grid);
  return result;
}

// Subtracting from zero never gives -0. A segment's ends swap, to keep a gate's forward side.
static Segment mirrored(Segment line) {
  return (Segment){line.x2, 0 - line.y2, line.x1, 0 - line.y1};
}

static void mirror(MazeMap *map) {
  for (size_t i = 0; i < map->wall_count; i++) {
    map->walls[i] = mirrored(map->walls[i]);
  }
  for (size_t i = 0; i < map->gate_count; i++) {
    map->gates[i].line = mirrored(map->gates[i].line);
  }
  for (size_t i = 0; i < map->crumb_count; i++) {
    map->crumbs[i].y = 0 - map->crumbs[i].y;
  }
  for (size_t i = 0; i < map->waypoint_count; i++) {
    map->autopilot[i].y = 0 - map->autopilot[i].y;
  }
  map->start = (Pose){map->start.x, 0 - map->start.y, 0 - map->start.heading};
}

bool maze_generate(uint64_t track_seed, MazeMap *map, Error *error) {
  MazeMap track = {.walls = calloc(WALLS_MAX, sizeof(Segment)),
                   .crumbs = calloc(CRUMBS, sizeof(Vector)),
                   .autopilot = calloc(WAYPOINTS_MAX, sizeof(Vector)),
                   .gates = calloc(GATES, sizeof(Gate))};
  Draw result =
      track.walls && track.crumbs && track.autopilot && track.gates ? DRAW_BAD : DRAW_NO_MEMORY;
  Random random = random_stream(track_seed, "track");
  TrackPlan plan;
  while (result == DRAW_BAD) {
    result = draw_track(&track, &plan, &random, error);
  }
  if (result == DRAW_NO_MEMORY) {
    maze_map_clear(&track);
    return FAIL_NO_MEMORY(error);
  }
  place_gates(&track, &plan);
  scatter_crumbs(&track, &plan, &random);
  if (random_below(&random, 2)) {
    mirror(&track);
  }
  *map = track;
  return true;
}
