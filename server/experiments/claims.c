#include "experiments/claims.h"

#include "codec/fault.h"
#include "experiments/statistic.h"
#include "json/reader.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

extern const char claims_json[];

cJSON *claims_read(Error *error) {
  JsonFault fault;
  cJSON *claims = json_parse(claims_json, strlen(claims_json), &fault);
  if (!claims) {
    error_from_fault(error, &fault);
  }
  return claims;
}

static double bound_of(const cJSON *claim, const char *key, double otherwise) {
  const cJSON *bound = json_member(claim, key);
  return bound ? bound->valuedouble : otherwise;
}

// A claim holds if the whole interval is within its bounds, and fails if none of it is.
static const char *verdict_on(const cJSON *claim, Estimate ours) {
  double above = bound_of(claim, "above", -HUGE_VAL);
  double below = bound_of(claim, "below", HUGE_VAL);
  if (ours.low > above && ours.high < below) {
    return json_member(claim, "fitted") ? "holds because it was fitted" : "holds";
  }
  return ours.high <= above || ours.low >= below ? "doesn't hold" : "can't tell";
}

typedef struct {
  char text[32];
} Figure;

static bool has_unit(const cJSON *claim, const char *unit) {
  return strcmp(json_member(claim, "unit")->valuestring, unit) == 0;
}

static Figure figure_of(const cJSON *claim, double value) {
  Figure figure = {"unbounded"};
  if (isfinite(value) && (has_unit(claim, "percent") || has_unit(claim, "points"))) {
    snprintf(figure.text, sizeof figure.text, "%.1f", 100 * value);
  } else if (isfinite(value)) {
    snprintf(figure.text, sizeof figure.text, "%.*f", fabs(value) < 10 ? 2 : 0, value);
  }
  return figure;
}

static const char *suffix_of(const cJSON *claim) {
  return has_unit(claim, "percent")  ? "%"
         : has_unit(claim, "points") ? " points"
         : has_unit(claim, "times")  ? " times"
                                     : "";
}

static void write_number(JsonWriter *writer, double value) {
  if (isfinite((float)value)) {
    json_float(writer, (float)value);
  } else {
    json_null(writer);
  }
}

static void write_estimate(JsonWriter *writer, const cJSON *claim, Estimate estimate) {
  char text[128] = "no value";
  if (!isnan(estimate.value)) {
    snprintf(text, sizeof text, "%s%s", figure_of(claim, estimate.value).text, suffix_of(claim));
  }
  if (estimate.high - estimate.low > 1e-9) {
    size_t used = strlen(text);
    snprintf(text + used, sizeof text - used, " [%s, %s]", figure_of(claim, estimate.low).text,
             figure_of(claim, estimate.high).text);
  }
  json_open_object(writer);
  write_number(json_at(writer, "value"), estimate.value);
  write_number(json_at(writer, "low"), estimate.low);
  write_number(json_at(writer, "high"), estimate.high);
  json_string(json_at(writer, "text"), text);
  json_close_object(writer);
}

static void write_test(JsonWriter *writer, const cJSON *claim) {
  const cJSON *above = json_member(claim, "above");
  const cJSON *below = json_member(claim, "below");
  double scale = has_unit(claim, "percent") || has_unit(claim, "points") ? 100 : 1;
  char text[128];
  if (above && below) {
    snprintf(text, sizeof text, "%.4g to %.4g%s", scale * above->valuedouble,
             scale * below->valuedouble, suffix_of(claim));
  } else {
    snprintf(text, sizeof text, "%s %.3g%s", above ? "above" : "below",
             scale * cJSON_GetNumberValue(above ? above : below), suffix_of(claim));
  }
  json_string(writer, text);
}

static bool write_figures(JsonWriter *writer, const cJSON *claim, const cJSON *summaries,
                          Estimate *ours, Error *error) {
  const char *experiment = json_member(claim, "in")->valuestring;
  const cJSON *of_chance = json_member(claim, "chance");
  Estimate chance;
  if (!statistic_estimate(summaries, experiment, json_member(claim, "ours"), ours, error) ||
      (of_chance && !statistic_estimate(summaries, experiment, of_chance, &chance, error))) {
    return FAIL(error, error->kind, "", "in the claim \"%s\": %s",
                json_member(claim, "claim")->valuestring, error->message);
  }
  write_estimate(json_at(writer, "ours"), claim, *ours);
  write_test(json_at(writer, "test"), claim);
  // With no effect at all, a difference would be 0.
  if (of_chance || has_unit(claim, "points")) {
    write_estimate(json_at(writer, "chance"), claim, of_chance ? chance : (Estimate){0});
  }
  return true;
}

bool claims_judge(JsonWriter *writer, const cJSON *claims, const cJSON *summaries, Error *error) {
  json_open_list(writer);
  for (const cJSON *claim = claims->child; claim; claim = claim->next) {
    json_open_object(writer);
    for (const cJSON *member = claim->child; member; member = member->next) {
      if (!cJSON_IsObject(member)) {
        json_tree(json_at(writer, member->string), member);
      }
    }
    Estimate ours = {(double)NAN, (double)NAN, (double)NAN};
    if (json_member(claim, "ours") && !write_figures(writer, claim, summaries, &ours, error)) {
      return false;
    }
    json_string(json_at(writer, "verdict"), verdict_on(claim, ours));
    json_close_object(writer);
  }
  json_close_list(writer);
  return true;
}
