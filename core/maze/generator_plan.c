// A line is drawn as headings and lengths, and its lengths are then nudged until it ends where it
// must.
#include "maze/generator_plan.h"

#include <assert.h>

enum {
  LOOP_LEGS = 14,                   // the fewest
  FORK_SPACING = BYPASSED_LEGS + 2, // the fewest legs from one fork to the next
  FIRST_FORK = 2,
  LEG_MIN = 300,
  APPROACH_MIN = 500, // the leg before a fork, on which a robot settles
  TURN_MAX = 60,      // degrees
  CORRIDOR_GAP = 2 * HALF_WIDTH_MAX + 50,
  DETOUR_EXTRA_MIN = 400, // how much longer a detour is than the legs that it bypasses
  DETOUR_DRAWS = 12,
};

// Angles are degrees, left positive.
typedef struct {
  int legs;
  float headings[LINE_CORNERS_MAX];
  double lengths[LINE_CORNERS_MAX];
} Sketch;

static double draw(Random *random, float low, float high) {
  return (double)random_between(random, low, high);
}

static Point way_of(float heading) {
  return point_of(direction(heading * RADIANS_PER_DEGREE));
}

// Changes the lengths by the least squares that take the line from `from` to `to`.
static bool trace(const Sketch *sketch, Corner from, Corner to, CenterLine *line, Random *random) {
  Point ways[LINE_CORNERS_MAX];
  Point miss = minus(to.at, from.at);
  double xx = 0, xy = 0, yy = 0;
  for (int i = 0; i < sketch->legs; i++) {
    Point way = ways[i] = way_of(sketch->headings[i]);
    miss = moved(miss, way, -sketch->lengths[i]);
    xx += way.x * way.x;
    xy += way.x * way.y;
    yy += way.y * way.y;
  }
  double determinant = xx * yy - xy * xy;
  if (determinant < 0.01) {
    return false;
  }
  Point pull = {(yy * miss.x - xy * miss.y) / determinant,
                (xx * miss.y - xy * miss.x) / determinant};
  line->legs = sketch->legs;
  line->corners[0] = from;
  for (int i = 0; i < sketch->legs; i++) {
    double length = sketch->lengths[i] + dot(pull, ways[i]);
    if (length < LEG_MIN) {
      return false;
    }
    line->corners[i + 1].at = moved(line->corners[i].at, ways[i], length);
    line->corners[i + 1].half_width = draw(random, HALF_WIDTH_MIN, HALF_WIDTH_MAX);
  }
  line->corners[sketch->legs] = to;
  return true;
}

static double length_of(const CenterLine *line, int first_leg, int legs) {
  double length = 0;
  for (int leg = first_leg; leg < first_leg + legs; leg++) {
    length += leg_length(line, leg);
  }
  return length;
}

// Legs that share a corner are left to the limits on turns.
static bool legs_keep_apart(const Corner *a, const Corner *b) {
  for (int end = 0; end < 2; end++) {
    if (distance_squared(a[end].at, b[0].at) == 0 || distance_squared(a[end].at, b[1].at) == 0) {
      return true;
    }
  }
  for (int end = 0; end < 2; end++) {
    if (gap_squared(a[0].at, a[1].at, b[end].at) < CORRIDOR_GAP * CORRIDOR_GAP ||
        gap_squared(b[0].at, b[1].at, a[end].at) < CORRIDOR_GAP * CORRIDOR_GAP) {
      return false;
    }
  }
  Segment line = {(float)a[0].at.x, (float)a[0].at.y, (float)a[1].at.x, (float)a[1].at.y};
  return crossing(&line, b[0].at, b[1].at) == 0;
}

static bool lines_keep_apart(const CenterLine *a, const CenterLine *b) {
  for (int i = 0; i < a->legs; i++) {
    for (int j = 0; j < b->legs; j++) {
      if (!legs_keep_apart(&a->corners[i], &b->corners[j])) {
        return false;
      }
    }
  }
  return true;
}

// Toward the detour: left for the outer, right for the inner.
static float toward(DetourSide side, float turn) {
  return side == DETOUR_OUTER ? turn : -turn;
}

// Turn i comes before leg i.
typedef struct {
  float angle;
  bool pinned;
} Turn;

// At a fork the loop bends away more sharply than the detour does. Were the two alike, a robot that
// always leans a little to one side could keep to the loop with no sense of where it is.
static void pin_fork(Turn *turns, Sketch *loop, int fork, DetourSide side, Random *random) {
  turns[fork] = (Turn){toward(side, -random_between(random, 51, 57)), true};
  if (side == DETOUR_INNER) {
    turns[fork + 1] = (Turn){-random_between(random, 25, 55), true};
    for (int i = 0; i < BYPASSED_LEGS; i++) {
      loop->lengths[fork + i] = draw(random, 550, 750);
    }
  }
  turns[fork + BYPASSED_LEGS] = (Turn){toward(side, random_between(random, -30, 5)), true};
  loop->lengths[fork - 1] = draw(random, 600, 750);
}

// Shares out among the loose turns what the loop lacks of a full circle.
static bool close_turns(Turn *turns, int legs) {
  for (;;) {
    float lacking = -360;
    int loose = 0;
    for (int i = 0; i < legs; i++) {
      lacking -= turns[i].angle;
      loose += !turns[i].pinned;
    }
    if (fabsf(lacking) < 0.01f || loose == 0) {
      return loose > 0;
    }
    for (Turn *turn = turns; turn < turns + legs; turn++) {
      if (!turn->pinned) {
        float angle = turn->angle + lacking / (float)loose;
        *turn = (Turn){clamp(angle, -TURN_MAX, TURN_MAX), fabsf(angle) > TURN_MAX};
      }
    }
  }
}

// Stored sessions depend on these very draws, for a round track with two detours.
static void place_two_forks(TrackPlan *plan, int legs, Random *random) {
  uint32_t first = random_below(random, 2);
  int nearest = FIRST_FORK + FORK_SPACING;
  plan->detours[first].fork = FIRST_FORK;
  plan->detours[1 - first].fork =
      nearest + (int)random_below(random, (uint32_t)(legs - BYPASSED_LEGS - nearest));
}

// The detours come in any order, and each spare leg goes after any one of them.
static void place_forks(TrackPlan *plan, int legs, Random *random) {
  int count = plan->detour_count;
  int order[DETOURS_MAX] = {0};
  int gaps[DETOURS_MAX] = {0};
  for (int i = 0; i < count; i++) {
    uint32_t place = random_below(random, (uint32_t)i + 1);
    order[i] = order[place];
    order[place] = i;
  }
  for (int spare = legs - 1 - count * FORK_SPACING; count > 0 && spare > 0; spare--) {
    gaps[random_below(random, (uint32_t)count)]++;
  }
  int fork = FIRST_FORK;
  for (int i = 0; i < count; i++) {
    plan->detours[order[i]].fork = fork;
    fork += FORK_SPACING + gaps[i];
  }
}

// Swings the turns left and right in a few waves, each of which makes a bay.
static void wind(Turn *turns, int legs, Random *random) {
  float bays = 2 + (float)random_below(random, (uint32_t)legs / 10);
  float phase = random_between(random, -PI, PI);
  for (int i = 0; i < legs; i++) {
    float wave = direction(wrap_angle(phase + 2 * PI * bays * (float)i / (float)legs)).y;
    turns[i].angle = 45 * wave + random_between(random, -15, 15);
  }
}

static bool sketch_loop(Sketch *sketch, TrackPlan *plan, TrackChoice choice, Random *random) {
  Turn turns[LINE_CORNERS_MAX];
  int legs = sketch->legs = (int)(LOOP_LEGS * track_scale(choice)) + (int)random_below(random, 3);
  for (int i = 0; i < legs; i++) {
    turns[i] = (Turn){random_between(random, -TURN_MAX, 10)};
    sketch->lengths[i] = draw(random, 400, 660);
  }
  if (choice.shape == SHAPE_WINDING) {
    wind(turns, legs, random);
  }
  if (choice.shape == SHAPE_ROUND && choice.detours == 2) {
    place_two_forks(plan, legs, random);
  } else {
    place_forks(plan, legs, random);
  }
  for (int i = 0; i < plan->detour_count; i++) {
    pin_fork(turns, sketch, plan->detours[i].fork, plan->detours[i].side, random);
  }
  if (!close_turns(turns, legs)) {
    return false;
  }
  float heading = random_between(random, -180, 180);
  for (int i = 0; i < legs; i++) {
    sketch->headings[i] = heading += turns[i].angle;
  }
  return true;
}

static bool draw_loop(TrackPlan *plan, Sketch *sketch, TrackChoice choice, Random *random) {
  CenterLine *loop = &plan->loop;
  Corner origin = {.half_width = HALF_WIDTH_MAX};
  if (!sketch_loop(sketch, plan, choice, random) || !trace(sketch, origin, origin, loop, random)) {
    return false;
  }
  double scale = LOOP_LENGTH * track_scale(choice) / length_of(loop, 0, loop->legs);
  for (int i = 0; i <= loop->legs; i++) {
    loop->corners[i].at = between(origin.at, loop->corners[i].at, scale);
  }
  for (int i = 0; i < plan->detour_count; i++) {
    if (leg_length(loop, plan->detours[i].fork - 1) < APPROACH_MIN) {
      return false;
    }
  }
  return true;
}

// Between its first leg and its last, a detour is a rough arc.
static bool sketch_arc(Sketch *sketch, Point from, Point to, DetourSide side, Random *random) {
  int last = sketch->legs - 1;
  Point span = minus(moved(to, way_of(sketch->headings[last]), -sketch->lengths[last]),
                     moved(from, way_of(sketch->headings[0]), sketch->lengths[0]));
  float chord = angle_of((Vector){(float)span.x, (float)span.y}) / RADIANS_PER_DEGREE;
  float bulge = toward(side, random_between(random, 18, 28) * (float)(last - 2));
  for (int i = 1; i < last; i++) {
    float share = (float)(i - 1) / (float)(last - 2);
    sketch->headings[i] = chord + bulge * (1 - 2 * share) + random_between(random, -12, 12);
    sketch->lengths[i] = draw(random, 350, 600);
  }
  for (int i = 1; i <= last; i++) {
    float turn = wrap_angle((sketch->headings[i] - sketch->headings[i - 1]) * RADIANS_PER_DEGREE);
    if (fabsf(turn) > TURN_MAX * RADIANS_PER_DEGREE) {
      return false;
    }
  }
  return true;
}

// Detours are drawn from the last to the first. The loop lies between those on opposite sides.
static bool has_room(const TrackPlan *plan, const Detour *detour) {
  for (const Detour *other = detour; other < plan->detours + plan->detour_count; other++) {
    if (other->side == detour->side && !lines_keep_apart(&detour->line, &other->line)) {
      return false;
    }
  }
  return lines_keep_apart(&detour->line, &plan->loop);
}

static bool draw_detour(const TrackPlan *plan, const Sketch *loop, Detour *detour, Random *random) {
  DetourSide side = detour->side;
  int fork = detour->fork;
  int merge = fork + BYPASSED_LEGS;
  Sketch sketch = {.legs = (side == DETOUR_INNER ? 4 : 5) + (int)random_below(random, 3)};
  int last = sketch.legs - 1;
  sketch.headings[0] = loop->headings[fork - 1] + toward(side, random_between(random, 26, 32));
  // It comes back at a slant, so that a robot on the loop is not drawn up it the wrong way.
  sketch.headings[last] = loop->headings[merge - 1] - toward(side, random_between(random, 45, 60));
  sketch.lengths[0] = draw(random, 350, 500);
  sketch.lengths[last] = draw(random, 450, 600);
  Corner from = plan->loop.corners[fork];
  Corner to = plan->loop.corners[merge];
  if (!sketch_arc(&sketch, from.at, to.at, side, random) ||
      !trace(&sketch, from, to, &detour->line, random)) {
    return false;
  }
  double shortest = length_of(&plan->loop, fork, BYPASSED_LEGS) + DETOUR_EXTRA_MIN;
  return length_of(&detour->line, 0, detour->line.legs) >= shortest && has_room(plan, detour);
}

static bool fit_detour(const TrackPlan *plan, const Sketch *loop, Detour *detour, Random *random) {
  // With many detours, a loop that has room for all is too rare to give up so soon.
  int draws = plan->detour_count > 2 ? 4 * DETOUR_DRAWS : DETOUR_DRAWS;
  for (int i = 0; i < draws; i++) {
    if (draw_detour(plan, loop, detour, random)) {
      return true;
    }
  }
  return false;
}

bool track_plan_draw(TrackPlan *plan, TrackChoice choice, Random *random) {
  assert(choice.detours >= 0 && choice.detours <= DETOURS_MAX);
  plan->detour_count = choice.detours;
  for (int i = 0; i < plan->detour_count; i++) {
    plan->detours[i].side = i % 2 ? DETOUR_INNER : DETOUR_OUTER;
  }
  Sketch loop;
  if (!draw_loop(plan, &loop, choice, random)) {
    return false;
  }
  for (int i = plan->detour_count; i-- > 0;) {
    if (!fit_detour(plan, &loop, &plan->detours[i], random)) {
      return false;
    }
  }
  return lines_keep_apart(&plan->loop, &plan->loop);
}
