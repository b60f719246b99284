#include "json/suggestion.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { COMPARED_MAX = 48 };

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static int least(int a, int b) {
  return a < b ? a : b;
}

// Letters added, dropped, changed or swapped with a neighbour, whatever their case.
static size_t edit_distance(const char *a, const char *b) {
  size_t rows = strnlen(a, COMPARED_MAX);
  size_t columns = strnlen(b, COMPARED_MAX);
  uint8_t cost[COMPARED_MAX + 1][COMPARED_MAX + 1] = {0};
  for (size_t i = 0; i <= rows; i++) {
    for (size_t j = 0; j <= columns; j++) {
      int best = (int)(i + j);
      if (i && j) {
        best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                     cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
      }
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        best = least(best, cost[i - 2][j - 2] + 1);
      }
      cost[i][j] = (uint8_t)best;
    }
  }
  return cost[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *name) {
  const char *typed = suggestion->typed;
  size_t distance = edit_distance(typed, name);
  // A part of a name, such as "radius" for "robot_radius", is nearer than its length suggests.
  if (distance > 2 && strnlen(typed, 4) == 4 && strcasestr(name, typed)) {
    distance = 2;
  }
  if (!suggestion->nearest || distance < suggestion->distance) {
    suggestion->nearest = name;
    suggestion->distance = distance;
  }
}

const char *suggestion_text(Suggestion *suggestion) {
  if (!suggestion->nearest) {
    return "";
  }
  snprintf(suggestion->text, sizeof suggestion->text, "; did you mean \"%s\"?",
           suggestion->nearest);
  return suggestion->text;
}
