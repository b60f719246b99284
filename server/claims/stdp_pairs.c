#include "claims/stdp_pairs.h"

#include "learn/stdp.h"

#include <stdbool.h>

enum { TAUGHT_DELAY = 4, GAP_STEP = 5, GAP_MAX = 100 }; // ms

static const char heading[] =
    "{\"spec\":{\"name\":\"" STDP_PAIRS "\",\"description\":"
    "\"The paper's STDP rule on two synapses of one input, outside the arena. The taught output "
    "fires 4 ms after the input, and a wrong one some time after that. Nothing here is random.\","
    "\"figures\":[{\"kind\":\"lines\",\"of\":\"wrong_gain\",\"x\":\"gap_ms\","
    "\"title\":\"The wrong synapse's gain, as a share of the taught one's\"}]},"
    "\"coordinates\":[\"gap_ms\"],\"outcomes\":[],\"constants\":[],"
    "\"measures\":{\"wrong_gain\":\"The wrong synapse's gain over the taught one's.\"}}";

static double gain_when_output_fires_at(int delay) {
  Stdp rule = stdp_rule(0.02f, 0.021f, 20, 20, 1);
  StdpSynapse synapse = {0};
  for (int time = 0; time <= delay; time++) {
    stdp_synapse_step(rule, &synapse, time == 0, time == delay);
  }
  return (double)synapse.weight;
}

static bool add_condition(cJSON *conditions, int gap) {
  double gain = (double)(float)(gain_when_output_fires_at(TAUGHT_DELAY + gap) /
                                gain_when_output_fires_at(TAUGHT_DELAY));
  cJSON *condition = cJSON_CreateObject();
  cJSON_AddItemToArray(conditions, condition);
  cJSON *coordinates = cJSON_AddObjectToObject(condition, "coordinates");
  cJSON *mean =
      cJSON_AddObjectToObject(cJSON_AddObjectToObject(condition, "measures"), "wrong_gain");
  // Adding to an object that could not be made fails too.
  const cJSON *added[] = {
      cJSON_AddNumberToObject(coordinates, "gap_ms", gap),
      cJSON_AddNumberToObject(condition, "trials", 1),
      cJSON_AddObjectToObject(condition, "outcomes"),
      cJSON_AddNumberToObject(mean, "count", 1),
      cJSON_AddNumberToObject(mean, "mean", gain),
      cJSON_AddNumberToObject(mean, "sd", 0),
      cJSON_AddNumberToObject(mean, "min", gain),
      cJSON_AddNumberToObject(mean, "max", gain),
  };
  for (size_t i = 0; i < sizeof added / sizeof(cJSON *); i++) {
    if (!added[i]) {
      return false;
    }
  }
  return true;
}

cJSON *stdp_pairs_summary(void) {
  cJSON *summary = cJSON_Parse(heading);
  cJSON *conditions = cJSON_AddArrayToObject(summary, "conditions");
  for (int gap = GAP_STEP; gap <= GAP_MAX; gap += GAP_STEP) {
    if (!conditions || !add_condition(conditions, gap)) {
      cJSON_Delete(summary);
      return NULL;
    }
  }
  return summary;
}
