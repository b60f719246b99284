// Chooses where a robot starts in a picture, and measures the passages that it must get through.
//
// A pixel's clearance is its distance to the nearest solid one. The start is the pixel with the
// most clearance in the main free region. The passages are first taken to be as wide as that
// region's median clearance. If a disc of that size would be shut out of much of the region, as by
// a narrow door, smaller ones are tried.
#include "maps/pictures/occupancy.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
  // Distances count 3 for a step along an axis and 4 for a diagonal one, which is within 6% of the
  // truth (Borgefors, "Distance transformations in digital images").
  STEP = 3,
  DIAGONAL_STEP = 4,
  CLEARANCE_MAX = STEP * (PICTURE_SIDE_MAX / 2 + 1),
  // Narrower gaps than this are taken for noise between two regions, and not for doors.
  DOOR_CLEARANCE_MIN = 2 * STEP,
  // The paper around a drawing is the main region only if it is this many times as large as any
  // region within the drawing.
  MARGIN_DISCOUNT = 10,
};

#define REACHED_SHARE_MIN 0.95

typedef struct {
  size_t width, count; // of the pixels
  uint16_t *clearance; // 0 at a solid pixel
  bool *reached;       // by a flood fill
  uint32_t *stack;     // pixels from which the fill has yet to spread
  size_t stack_count, stack_capacity;
  bool is_out_of_memory;
} Search;

static unsigned least(unsigned a, unsigned b) {
  return a < b ? a : b;
}

// Lowers each clearance in a row to what its neighbours in the row `beside` allow.
static void relax_from_row(uint16_t *restrict row, const uint16_t *restrict beside, size_t width) {
  for (size_t x = 1; x + 1 < width; x++) {
    unsigned diagonal = least(beside[x - 1], beside[x + 1]) + DIAGONAL_STEP;
    row[x] = (uint16_t)least(row[x], least(beside[x] + STEP, diagonal));
  }
}

// One sweep up and to the right, and one back, carry every distance to every pixel.
static void measure_clearance(Search *search, const Occupancy *occupancy) {
  size_t width = occupancy->width;
  for (size_t i = 0; i < search->count; i++) {
    search->clearance[i] = occupancy->pixels[i] == PIXEL_SOLID ? 0 : CLEARANCE_MAX;
  }
  for (size_t y = 1; y + 1 < occupancy->height; y++) {
    uint16_t *row = search->clearance + y * width;
    relax_from_row(row, row - width, width);
    for (size_t x = 1; x < width; x++) {
      row[x] = (uint16_t)least(row[x], row[x - 1] + STEP);
    }
  }
  for (size_t y = occupancy->height - 2; y > 0; y--) {
    uint16_t *row = search->clearance + y * width;
    relax_from_row(row, row + width, width);
    for (size_t x = width - 2; x > 0; x--) {
      row[x] = (uint16_t)least(row[x], row[x + 1] + STEP);
    }
  }
}

static void push(Search *search, size_t pixel) {
  if (search->stack_count == search->stack_capacity) {
    size_t capacity = 2 * search->stack_capacity + 1024;
    uint32_t *grown = reallocarray(search->stack, capacity, sizeof *grown);
    if (!grown) {
      search->is_out_of_memory = true;
      return;
    }
    search->stack = grown;
    search->stack_capacity = capacity;
  }
  search->stack[search->stack_count++] = (uint32_t)pixel;
}

// Pushes one pixel of each run between `first` and `end` that the fill has yet to enter.
static void push_runs(Search *search, size_t first, size_t end, unsigned clearance) {
  bool was_open = false;
  for (size_t pixel = first; pixel < end; pixel++) {
    bool is_open = search->clearance[pixel] >= clearance;
    if (is_open && !was_open && !search->reached[pixel]) {
      push(search, pixel);
    }
    was_open = is_open;
  }
}

// Marks and counts the pixels with this much clearance that are joined to `seed`. It takes a whole
// run of a row at a time, so a run is either all reached or not at all.
static size_t flood(Search *search, size_t seed, unsigned clearance) {
  assert(clearance > 0 && search->clearance[seed] >= clearance);
  size_t count = 0;
  push(search, seed);
  while (search->stack_count > 0) {
    size_t first = search->stack[--search->stack_count];
    if (search->reached[first]) {
      continue;
    }
    size_t end = first;
    while (search->clearance[first - 1] >= clearance) {
      first--;
    }
    while (search->clearance[end] >= clearance) {
      end++;
    }
    memset(search->reached + first, true, end - first);
    count += end - first;
    push_runs(search, first - search->width, end - search->width, clearance);
    push_runs(search, first + search->width, end + search->width, clearance);
  }
  return count;
}

static size_t flood_afresh(Search *search, size_t seed, unsigned clearance) {
  memset(search->reached, false, search->count);
  return flood(search, seed, clearance);
}

static bool has_reached_all_corners(const Search *search) {
  const bool *bottom = search->reached + search->width;
  const bool *top = search->reached + search->count - 2 * search->width;
  return bottom[1] && bottom[search->width - 2] && top[1] && top[search->width - 2];
}

// A pixel of the largest region, or 0 if no pixel is free.
static size_t find_main_region(Search *search) {
  size_t first_corner = search->width + 1;
  size_t best = 0;
  size_t best_weight = 0;
  for (size_t pixel = first_corner; pixel < search->count; pixel++) {
    if (search->clearance[pixel] == 0 || search->reached[pixel]) {
      continue;
    }
    size_t size = flood(search, pixel, 1);
    bool is_margin = pixel == first_corner && has_reached_all_corners(search);
    size_t weight = is_margin ? size : size * MARGIN_DISCOUNT;
    if (weight > best_weight) {
      best = pixel;
      best_weight = weight;
    }
  }
  return best;
}

// Sets `at_least[c]` to how many reached pixels have a clearance of c or more, and returns the
// pixel with the most.
static size_t survey_region(const Search *search, size_t at_least[CLEARANCE_MAX + 1]) {
  size_t widest = 0;
  unsigned most = 0;
  for (size_t pixel = 0; pixel < search->count; pixel++) {
    if (!search->reached[pixel]) {
      continue;
    }
    unsigned clearance = search->clearance[pixel];
    at_least[clearance]++;
    if (clearance > most) {
      most = clearance;
      widest = pixel;
    }
  }
  for (; most > 0; most--) {
    at_least[most - 1] += at_least[most];
  }
  return widest;
}

static unsigned passage_clearance(Search *search, size_t start, const size_t *at_least,
                                  double clearance_max) {
  unsigned median = STEP;
  while (median < clearance_max && 2 * at_least[median + 1] >= at_least[0]) {
    median++;
  }
  unsigned clearance = median;
  while (clearance >= DOOR_CLEARANCE_MIN) {
    double reached = (double)flood_afresh(search, start, clearance);
    if (reached >= REACHED_SHARE_MIN * (double)at_least[clearance]) {
      return clearance;
    }
    if (clearance == DOOR_CLEARANCE_MIN) {
      break;
    }
    clearance = (unsigned)fmax(DOOR_CLEARANCE_MIN, clearance * 0.6);
  }
  return median;
}

// Along whichever axis gives the longest clear run.
static double choose_heading(const Search *search, size_t start) {
  const ptrdiff_t steps[] = {1, (ptrdiff_t)search->width, -1, -(ptrdiff_t)search->width};
  int best = 0;
  size_t longest = 0;
  for (int quarter = 0; quarter < 4; quarter++) {
    size_t run = 0;
    for (const uint16_t *at = search->clearance + start; *at > 0; at += steps[quarter]) {
      run++;
    }
    if (run > longest) {
      longest = run;
      best = quarter;
    }
  }
  return best * M_PI / 2;
}

static bool find_opening(Search *search, size_t *at_least, double half_width_max, Opening *opening,
                         Error *error) {
  size_t seed = find_main_region(search);
  if (seed != 0) {
    flood_afresh(search, seed, 1);
  }
  if (search->is_out_of_memory) {
    return FAIL_NO_MEMORY(error);
  }
  if (seed == 0) {
    return FAIL(
        error, ERROR_INVALID, "",
        "the picture has no free space: the floor must be white or nearly so, and the walls "
        "dark");
  }
  size_t start = survey_region(search, at_least);
  // Clearance is measured to a solid pixel's centre, and its edge is half a pixel nearer.
  unsigned clearance = passage_clearance(search, start, at_least, (half_width_max + 0.5) * STEP);
  *opening = (Opening){.x = start % search->width,
                       .y = start / search->width,
                       .heading = choose_heading(search, start),
                       .half_width = (double)clearance / STEP - 0.5};
  return !search->is_out_of_memory || FAIL_NO_MEMORY(error);
}

bool occupancy_find_opening(const Occupancy *occupancy, double half_width_max, Opening *opening,
                            Error *error) {
  Search search = {.width = occupancy->width, .count = occupancy->width * occupancy->height};
  search.clearance = calloc(search.count, sizeof *search.clearance);
  search.reached = calloc(search.count, sizeof *search.reached);
  size_t *at_least = calloc(CLEARANCE_MAX + 1, sizeof *at_least);
  bool found = false;
  if (search.clearance && search.reached && at_least) {
    measure_clearance(&search, occupancy);
    found = find_opening(&search, at_least, half_width_max, opening, error);
  } else {
    (void)FAIL_NO_MEMORY(error);
  }
  free(search.clearance);
  free(search.reached);
  free(search.stack);
  free(at_least);
  return found;
}
