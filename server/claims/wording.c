#include "claims/wording.h"

#include "claims/claims.h"
#include "json/reader.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const char *verdict_word(Verdict verdict) {
  static const char *const words[VERDICT_COUNT] = {"holds", "holds because it was fitted",
                                                   "doesn't hold", "can't tell"};
  return words[verdict];
}

static bool has_unit(const cJSON *claim, const char *unit) {
  return json_has_text(claim, "unit", unit);
}

static bool is_in_hundredths(const cJSON *claim) {
  return has_unit(claim, "percent") || has_unit(claim, "points");
}

static const char *suffix_of(const cJSON *claim) {
  if (has_unit(claim, "percent")) {
    return "%";
  }
  if (has_unit(claim, "points")) {
    return " points";
  }
  return has_unit(claim, "times") ? " times" : "";
}

typedef struct {
  char text[40];
} Digits;

static Digits digits_of(const cJSON *claim, double value) {
  Digits digits;
  if (is_in_hundredths(claim)) {
    snprintf(digits.text, sizeof digits.text, "%.1f", 100 * value);
  } else {
    snprintf(digits.text, sizeof digits.text, "%.*f", fabs(value) < 10 ? 2 : 0, value);
  }
  return digits;
}

Phrase phrase_of_figure(const cJSON *claim, Estimate estimate) {
  Phrase phrase = {"no value"};
  size_t size = sizeof phrase.text;
  const char *suffix = suffix_of(claim);
  Digits value = digits_of(claim, estimate.value);
  Digits low = digits_of(claim, estimate.low);
  Digits high = digits_of(claim, estimate.high);
  if (isnan(estimate.value)) {
    return phrase;
  }
  if (isinf(estimate.value)) { // a ratio to a rate of zero
    snprintf(phrase.text, size, "at least %s%s", low.text, suffix);
  } else if (isinf(estimate.low) || (isinf(estimate.high) && estimate.low <= 0)) {
    snprintf(phrase.text, size, "%s%s (too few trials for an interval)", value.text, suffix);
  } else if (isinf(estimate.high)) {
    snprintf(phrase.text, size, "%s%s [at least %s]", value.text, suffix, low.text);
  } else if (estimate.high - estimate.low > 1e-9) {
    snprintf(phrase.text, size, "%s%s [%s, %s]", value.text, suffix, low.text, high.text);
  } else {
    snprintf(phrase.text, size, "%s%s", value.text, suffix);
  }
  return phrase;
}

static Phrase phrase_of_test(const cJSON *claim) {
  double scale = is_in_hundredths(claim) ? 100 : 1;
  double above = scale * json_number(claim, "above", (double)NAN);
  double below = scale * json_number(claim, "below", (double)NAN);
  Phrase phrase;
  if (isnan(below)) {
    snprintf(phrase.text, sizeof phrase.text, "above %.3g%s", above, suffix_of(claim));
  } else if (isnan(above)) {
    snprintf(phrase.text, sizeof phrase.text, "below %.3g%s", below, suffix_of(claim));
  } else {
    snprintf(phrase.text, sizeof phrase.text, "%.4g to %.4g%s", above, below, suffix_of(claim));
  }
  if (json_member(claim, "near_bound")) {
    size_t used = strlen(phrase.text);
    snprintf(phrase.text + used, sizeof phrase.text - used, ", with a double margin");
  }
  return phrase;
}

size_t constants_of(const cJSON *summary, Constant constants[CONSTANTS_MAX]) {
  static const char *const sources[] = {"fitted", "changed", "assumed"};
  const cJSON *spec = json_member(summary, "spec");
  size_t count = 0;
  if (json_has_text(spec, "map", CLAIMS_PICKED_MAP)) {
    constants[count++] = (Constant){"map", sources[0], json_member(spec, "map")};
  }
  for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
    const cJSON *constant = NULL;
    cJSON_ArrayForEach (constant, json_member(summary, "constants")) {
      const char *name = json_text(constant, "name");
      if (json_has_text(constant, "source", sources[i])) {
        assert(count < CONSTANTS_MAX);
        constants[count++] =
            (Constant){name, sources[i], json_member(json_member(spec, "params"), name)};
      }
    }
  }
  return count;
}

static void write_estimate(JsonWriter *writer, const cJSON *claim, Estimate estimate) {
  json_open_object(writer);
  json_float(json_at(writer, "value"), (float)estimate.value);
  json_float(json_at(writer, "low"), (float)estimate.low);
  json_float(json_at(writer, "high"), (float)estimate.high);
  json_string(json_at(writer, "text"), phrase_of_figure(claim, estimate).text);
  json_close_object(writer);
}

static void write_constants(JsonWriter *writer, const cJSON *summary) {
  Constant constants[CONSTANTS_MAX];
  size_t count = constants_of(summary, constants);
  json_open_list(writer);
  for (size_t i = 0; i < count; i++) {
    json_open_object(writer);
    json_string(json_at(writer, "name"), constants[i].name);
    json_tree(json_at(writer, "value"), constants[i].value);
    json_string(json_at(writer, "source"), constants[i].source);
    json_close_object(writer);
  }
  json_close_list(writer);
}

static void write_turns(JsonWriter *writer, const Judgement *judgement) {
  json_open_list(writer);
  for (size_t i = 0; i < judgement->turn_count; i++) {
    const VerdictTurn *turn = &judgement->turns[i];
    json_open_object(writer);
    json_string(json_at(writer, "change"), turn->change);
    json_string(json_at(writer, "verdict"), verdict_word(turn->verdict));
    json_string(json_at(writer, "ours"), phrase_of_figure(judgement->claim, turn->ours).text);
    json_close_object(writer);
  }
  json_close_list(writer);
}

void judgement_write(JsonWriter *writer, const Judgement *judgement) {
  const cJSON *claim = judgement->claim;
  json_open_object(writer);
  // The objects are its statistics, whose results take their places.
  for (const cJSON *member = claim->child; member; member = member->next) {
    if (!cJSON_IsObject(member)) {
      json_tree(json_at(writer, member->string), member);
    }
  }
  if (judgement->summary) {
    write_estimate(json_at(writer, "ours"), claim, judgement->ours);
    json_string(json_at(writer, "test"), phrase_of_test(claim).text);
    write_constants(json_at(writer, "constants"), judgement->summary);
  }
  if (judgement->has_chance) {
    write_estimate(json_at(writer, "chance"), claim, judgement->chance);
  }
  json_string(json_at(writer, "verdict"), verdict_word(judgement->verdict));
  if (judgement->was_varied) {
    write_turns(json_at(writer, "turned_by"), judgement);
  }
  json_close_object(writer);
}
