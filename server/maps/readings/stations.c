// A robot that comes back to a station never stands quite where it stood. Left apart, its readings
// would put their noise into the field as steep slopes, so they are moved onto one line.
#include "maps/draft.h"
#include "maps/readings/resample.h"

#include <stdlib.h>

enum { BINS = 4096, GROUPS_MIN = 3, READINGS_PER_GROUP_MIN = 4 };

// The readings in a stretch of one axis.
typedef struct {
  float low, high;
  double sum;
  size_t count;
} Group;

typedef struct {
  int axis;
  float low, scale; // from a coordinate to its bin
  Group bins[BINS];
  size_t filled[BINS], filled_count; // the bins that hold readings, in order along the axis
  Group groups[BINS];
  size_t group_of[BINS], group_count;
} Survey;

static void group_add(Group *group, Group more) {
  if (group->count == 0) {
    *group = more;
    return;
  }
  group->low = lesser(group->low, more.low);
  group->high = greater(group->high, more.high);
  group->sum += more.sum;
  group->count += more.count;
}

static size_t bin_of(const Survey *survey, const Reading *reading) {
  return (size_t)lesser((reading->at[survey->axis] - survey->low) * survey->scale, BINS - 1);
}

// The room before filled bin number `i`. Only around a turn is there any before the first.
static float gap_before(const Survey *survey, size_t i) {
  float low = survey->bins[survey->filled[i]].low;
  if (i > 0) {
    return low - survey->bins[survey->filled[i - 1]].high;
  }
  float last = survey->bins[survey->filled[survey->filled_count - 1]].high;
  return survey->axis == AXIS_HEADING ? low + 1 - last : 0;
}

// Parts the bins at the gaps that are comparable to the widest, and returns the narrowest of those.
static float find_groups(Survey *survey) {
  size_t widest = 0;
  for (size_t i = 1; i < survey->filled_count; i++) {
    widest = gap_before(survey, i) > gap_before(survey, widest) ? i : widest;
  }
  float narrowest = gap_before(survey, widest);
  float parting = narrowest / 3;
  // Headings are walked from a gap, since a group may lie across zero.
  size_t first = survey->axis == AXIS_HEADING ? widest : 0;
  for (size_t step = 0; step < survey->filled_count; step++) {
    size_t i = (first + step) % survey->filled_count;
    if (step == 0 || gap_before(survey, i) >= parting) {
      narrowest = step == 0 ? narrowest : lesser(narrowest, gap_before(survey, i));
      survey->group_count++;
    }
    Group bin = survey->bins[survey->filled[i]];
    float turns = i < first ? 1 : 0;
    group_add(&survey->groups[survey->group_count - 1],
              (Group){bin.low + turns, bin.high + turns,
                      bin.sum + (double)turns * (double)bin.count, bin.count});
    survey->group_of[survey->filled[i]] = survey->group_count - 1;
  }
  return narrowest;
}

// On a grid that was drawn uneven, most lines are exact, and the few close ones are meant.
static bool groups_are_stations(const Survey *survey, float gap, size_t readings) {
  size_t loose = 0;
  for (const Group *group = survey->groups; group < survey->groups + survey->group_count; group++) {
    if (3 * (group->high - group->low) > 2 * gap) {
      return false;
    }
    loose += group->high > group->low;
  }
  return survey->group_count >= GROUPS_MIN && 3 * loose > 2 * survey->group_count &&
         readings >= READINGS_PER_GROUP_MIN * survey->group_count;
}

bool stations_align(Reading *readings, size_t count, int axis, float low, float span,
                    Error *error) {
  Survey *survey = calloc(1, sizeof *survey);
  if (!survey) {
    return FAIL_NO_MEMORY(error);
  }
  survey->axis = axis;
  survey->low = low;
  survey->scale = BINS / span;
  for (const Reading *reading = readings; reading < readings + count; reading++) {
    float at = reading->at[axis];
    // Consecutive readings at one place count once.
    if (reading == readings || at != reading[-1].at[axis]) {
      group_add(&survey->bins[bin_of(survey, reading)], (Group){at, at, (double)at, 1});
    }
  }
  for (size_t bin = 0; bin < BINS; bin++) {
    if (survey->bins[bin].count > 0) {
      survey->filled[survey->filled_count++] = bin;
    }
  }
  if (groups_are_stations(survey, find_groups(survey), count)) {
    for (Reading *reading = readings; reading < readings + count; reading++) {
      const Group *group = &survey->groups[survey->group_of[bin_of(survey, reading)]];
      double mean = group->sum / (double)group->count;
      reading->at[axis] = stored_number(axis == AXIS_HEADING ? mean - floor(mean) : mean);
    }
  }
  free(survey);
  return true;
}
