#include "claims/claims.h"

#include "claims/statistic.h"
#include "codec/fault.h"
#include "json/reader.h"
#include "json/suggestion.h"
#include "json/writer.h"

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

const cJSON *claims_find(const cJSON *claims, const char *key, const char *name) {
  const cJSON *claim = claims->child;
  while (claim && !json_has_text(claim, key, name)) {
    claim = claim->next;
  }
  return claim;
}

static bool check_name(const cJSON *claims, const char *name, Error *error) {
  if (claims_find(claims, "paper", name) || claims_find(claims, "in", name)) {
    return true;
  }
  Suggestion suggestion = {.typed = name};
  for (const cJSON *claim = claims->child; claim; claim = claim->next) {
    suggestion_offer(&suggestion, json_text(claim, "paper"));
    suggestion_offer(&suggestion, json_text(claim, json_member(claim, "in") ? "in" : "paper"));
  }
  return FAIL(error, ERROR_NOT_FOUND, "", "no claim is of a paper or experiment \"%.80s\"%s", name,
              suggestion_text(&suggestion));
}

// Drops each item of `list` whose `own_key` no claim has as its `key`.
static void drop_unclaimed(cJSON *list, const char *own_key, const cJSON *claims, const char *key) {
  for (cJSON *item = list->child, *next = NULL; item; item = next) {
    next = item->next;
    if (!claims_find(claims, key, json_text(item, own_key))) {
      cJSON_Delete(cJSON_DetachItemViaPointer(list, item));
    }
  }
}

bool claims_choose(cJSON *document, const char *const *names, Error *error) {
  cJSON *claims = cJSON_GetObjectItem(document, "claims");
  for (const char *const *name = names; *name; name++) {
    if (!check_name(claims, *name, error)) {
      return false;
    }
  }
  for (cJSON *claim = claims->child, *next = NULL; claim; claim = next) {
    next = claim->next;
    const char *const *name = names;
    while (*name && !json_has_text(claim, "paper", *name) && !json_has_text(claim, "in", *name)) {
      name++;
    }
    if (!*name) {
      cJSON_Delete(cJSON_DetachItemViaPointer(claims, claim));
    }
  }
  drop_unclaimed(cJSON_GetObjectItem(document, "papers"), "paper", claims, "paper");
  drop_unclaimed(cJSON_GetObjectItem(document, "experiments"), "name", claims, "in");
  return true;
}

// A claim holds if the whole interval is within its bounds, and fails if none of it is.
static const char *verdict_on(const cJSON *claim, Estimate ours) {
  enum { HOLDS, FITTED, FAILS, UNTOLD };
  static const char *const verdicts[] = {VERDICTS};
  double above = json_number(claim, "above", -HUGE_VAL);
  double below = json_number(claim, "below", HUGE_VAL);
  if (ours.low > above && ours.high < below) {
    return verdicts[json_member(claim, "fitted") ? FITTED : HOLDS];
  }
  return verdicts[ours.high <= above || ours.low >= below ? FAILS : UNTOLD];
}

typedef struct {
  char text[32];
} Figure;

static bool has_unit(const cJSON *claim, const char *unit) {
  return json_has_text(claim, "unit", unit);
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

// `value` is NULL for one that differs between the experiment's conditions.
static void write_constant(JsonWriter *writer, const char *name, const cJSON *value,
                           const char *source) {
  json_open_object(writer);
  json_string(json_at(writer, "name"), name);
  json_tree(json_at(writer, "value"), value);
  json_string(json_at(writer, "source"), source);
  json_close_object(writer);
}

// Those of the experiment that are not the paper's, the most doubtful first.
static void write_constants(JsonWriter *writer, const cJSON *summary) {
  const cJSON *spec = json_member(summary, "spec");
  json_open_list(writer);
  if (json_has_text(spec, "map", CLAIMS_PICKED_MAP)) {
    write_constant(writer, "map", json_member(spec, "map"), "fitted");
  }
  for (const char *const *source = (const char *const[]){CONSTANT_SOURCES, NULL}; *source;
       source++) {
    const cJSON *constant = NULL;
    cJSON_ArrayForEach (constant, json_member(summary, "constants")) {
      const char *name = json_text(constant, "name");
      if (json_has_text(constant, "source", *source)) {
        write_constant(writer, name, json_member(json_member(spec, "params"), name), *source);
      }
    }
  }
  json_close_list(writer);
}

static bool write_figures(JsonWriter *writer, const cJSON *claim, const cJSON *summaries,
                          Estimate *ours, Error *error) {
  const char *experiment = json_text(claim, "in");
  const cJSON *of_chance = json_member(claim, "chance");
  const char *chance_in = json_text(of_chance, "in");
  of_chance = !chance_in || json_member(summaries, chance_in) ? of_chance : NULL;
  Estimate chance;
  if (!statistic_estimate(summaries, experiment, json_member(claim, "ours"), ours, error) ||
      (of_chance && !statistic_estimate(summaries, experiment, of_chance, &chance, error))) {
    return FAIL(error, error->kind, "", "in the claim \"%s\": %s", json_text(claim, "claim"),
                error->message);
  }
  write_estimate(json_at(writer, "ours"), claim, *ours);
  write_test(json_at(writer, "test"), claim);
  write_constants(json_at(writer, "constants"), json_member(summaries, experiment));
  // With no effect at all, a difference would be 0.
  if (json_member(claim, "chance") ? of_chance != NULL : has_unit(claim, "points")) {
    write_estimate(json_at(writer, "chance"), claim, of_chance ? chance : (Estimate){0});
  }
  return true;
}

static bool write_judged(JsonWriter *writer, const cJSON *claims, const cJSON *summaries,
                         Error *error) {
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

cJSON *claims_judge(const cJSON *claims, const cJSON *summaries, Error *error) {
  JsonWriter writer = {0};
  bool judged = write_judged(&writer, claims, summaries, error);
  cJSON *verdicts = judged ? cJSON_ParseWithLength(writer.text, writer.length) : NULL;
  if (judged && !verdicts) {
    (void)FAIL_NO_MEMORY(error);
  }
  json_writer_free(&writer);
  return verdicts;
}
