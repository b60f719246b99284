// Builds a track on a plan's centre lines. Plans are drawn until one passes every check.
#include "maze/generator.h"

#include "maze/autopilot.h"
#include "maze/generator_plan.h"

#include <stdio.h>
#include <stdlib.h>

enum {
  WALLS_MAX = 3 * LINE_CORNERS_MAX,
  CRUMBS = 260,       // on the shortest loop
  WAYPOINTS_MAX = 64, // likewise
  GATES_MAX = 1 + 2 * DETOURS_MAX,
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

static const Detour *detour_at(const TrackPlan *plan, DetourSide side, int corner) {
  for (int i = 0; i < plan->detour_count; i++) {
    if (plan->detours[i].side == side && plan->detours[i].fork == corner) {
      return &plan->detours[i];
    }
  }
  return NULL;
}

// The way round that takes every detour on one side. It starts with the first of them.
static CenterLine outermost_ring(const TrackPlan *plan, DetourSide side) {
  CenterLine ring = {0};
  int start = (int)side < plan->detour_count ? plan->detours[side].fork : 0;
  for (int passed = 0; passed < plan->loop.legs;) {
    int corner = (start + passed) % plan->loop.legs;
    const Detour *detour = detour_at(plan, side, corner);
    if (detour) {
      follow(&ring, &detour->line, 0, detour->line.legs);
      passed += BYPASSED_LEGS;
    } else {
      follow(&ring, &plan->loop, corner, 1);
      passed++;
    }
  }
  return ring;
}

// Each side has one wall that goes round all its detours, and a closed wall between each detour and
// the loop.
static bool wall_side(MazeMap *map, const TrackPlan *plan, DetourSide side) {
  double outward = side == DETOUR_OUTER ? 1 : -1;
  CenterLine beyond = outermost_ring(plan, side);
  if (!wall_ring(map, &beyond, outward)) {
    return false;
  }
  for (int i = 0; i < plan->detour_count; i++) {
    const Detour *detour = &plan->detours[i];
    if (detour->side != side) {
      continue;
    }
    CenterLine island = detour->line;
    follow(&island, &plan->loop, detour->fork + BYPASSED_LEGS, -BYPASSED_LEGS);
    if (!wall_ring(map, &island, -outward)) {
      return false;
    }
  }
  return true;
}

static bool build_walls(MazeMap *map, const TrackPlan *plan) {
  map->wall_count = 0;
  return wall_side(map, plan, DETOUR_OUTER) && wall_side(map, plan, DETOUR_INNER);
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
  map->gates[map->gate_count++] = (Gate){"lap", GATE_LAP, line_across(&plan->loop, 0)};
  for (int i = 0; i < plan->detour_count; i++) {
    const Detour *detour = &plan->detours[i];
    const char *side = detour->side == DETOUR_OUTER ? "outer" : "inner";
    char number[16] = "";
    if (i >= DETOUR_SIDES) {
      snprintf(number, sizeof number, "_%d", 1 + i / DETOUR_SIDES);
    }
    Gate *past = &map->gates[map->gate_count++];
    *past = (Gate){.kind = GATE_OPTIMAL, .line = line_across(&plan->loop, detour->fork + 1)};
    snprintf(past->name, sizeof past->name, "main_past_%s_fork%s", side, number);
    Gate *within = &map->gates[map->gate_count++];
    *within =
        (Gate){.kind = GATE_DETOUR, .line = line_across(&detour->line, detour->line.legs / 2)};
    snprintf(within->name, sizeof within->name, "%s_detour%s", side, number);
  }
}

// Each leg gets a density of its own, so that places can be told apart.
static void scatter_crumbs(MazeMap *map, const TrackPlan *plan, size_t count, Random *random) {
  const CenterLine *lines[1 + DETOURS_MAX] = {&plan->loop};
  for (int i = 0; i < plan->detour_count; i++) {
    lines[1 + i] = &plan->detours[i].line;
  }
  double upto[1 + DETOURS_MAX][LINE_CORNERS_MAX] = {0}; // the weight of a leg and all before it
  double total = 0;
  for (int line = 0; line <= plan->detour_count; line++) {
    for (int leg = 0; leg < lines[line]->legs; leg++) {
      total += leg_length(lines[line], leg) * (double)random_between(random, 0.25f, 1);
      upto[line][leg] = total;
    }
  }
  for (map->crumb_count = 0; map->crumb_count < count; map->crumb_count++) {
    double pick = total * (double)random_unit(random);
    int line = 0;
    int leg = 0;
    while (line < plan->detour_count && upto[line][lines[line]->legs - 1] < pick) {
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

static Draw draw_track(MazeMap *map, TrackPlan *plan, TrackChoice choice, Random *random,
                       Error *error) {
  if (!track_plan_draw(plan, choice, random) || !build_walls(map, plan)) {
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

bool maze_generate(TrackChoice choice, MazeMap *map, Error *error) {
  size_t crumbs = (size_t)(CRUMBS * track_scale(choice));
  size_t waypoints = (size_t)(WAYPOINTS_MAX * track_scale(choice));
  MazeMap track = {.walls = calloc(WALLS_MAX, sizeof(Segment)),
                   .crumbs = calloc(crumbs, sizeof(Vector)),
                   .autopilot = calloc(waypoints, sizeof(Vector)),
                   .gates = calloc(GATES_MAX, sizeof(Gate))};
  Draw result =
      track.walls && track.crumbs && track.autopilot && track.gates ? DRAW_BAD : DRAW_NO_MEMORY;
  Random random = random_stream(choice.seed, "track");
  TrackPlan plan;
  while (result == DRAW_BAD) {
    result = draw_track(&track, &plan, choice, &random, error);
  }
  if (result == DRAW_NO_MEMORY) {
    maze_map_clear(&track);
    return FAIL_NO_MEMORY(error);
  }
  place_gates(&track, &plan);
  scatter_crumbs(&track, &plan, crumbs, &random);
  if (random_below(&random, 2)) {
    mirror(&track);
  }
  *map = track;
  return true;
}
