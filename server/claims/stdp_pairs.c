#include "claims/stdp_pairs.h"

#include "experiments/summary.h"
#include "learn/stdp.h"

#include <string.h>

enum { TAUGHT_DELAY = 4, GAP_STEP = 5, GAP_MAX = 100 }; // ms

static const char heading[] =
    "\"spec\":{\"name\":\"" STDP_PAIRS "\",\"description\":"
    "\"The paper's STDP rule on two synapses of one input, outside the arena. The taught output "
    "fires 4 ms after the input, and a wrong one some time after that. Nothing here is random.\","
    "\"figures\":[{\"kind\":\"lines\",\"of\":\"wrong_gain\",\"x\":\"gap_ms\","
    "\"title\":\"The wrong synapse's gain, as a share of the taught one's\"}]},"
    "\"coordinates\":[\"gap_ms\"],\"outcomes\":[],\"constants\":[],"
    "\"measures\":{\"wrong_gain\":\"The wrong synapse's gain over the taught one's.\"}";

static double gain_when_output_fires_at(int delay) {
  Stdp rule = stdp_rule(0.02f, 0.021f, 20, 20, 1);
  StdpSynapse synapse = {0};
  for (int time = 0; time <= delay; time++) {
    stdp_synapse_step(rule, &synapse, time == 0, time == delay);
  }
  return (double)synapse.weight;
}

static void write_condition(JsonWriter *writer, int gap) {
  Moments gain = {0};
  moments_add(&gain, gain_when_output_fires_at(TAUGHT_DELAY + gap) /
                         gain_when_output_fires_at(TAUGHT_DELAY));
  json_open_object(writer);
  json_open_object(json_at(writer, "coordinates"));
  json_integer(json_at(writer, "gap_ms"), gap);
  json_close_object(writer);
  json_integer(json_at(writer, "trials"), 1);
  json_raw(json_at(writer, "outcomes"), "{}", 2);
  json_open_object(json_at(writer, "measures"));
  summary_write_mean(json_at(writer, "wrong_gain"), &gain);
  json_close_object(writer);
  json_close_object(writer);
}

cJSON *stdp_pairs_summary(void) {
  JsonWriter writer = {0};
  json_open_object(&writer);
  json_raw(&writer, heading, strlen(heading));
  json_open_list(json_at(&writer, "conditions"));
  for (int gap = GAP_STEP; gap <= GAP_MAX; gap += GAP_STEP) {
    write_condition(&writer, gap);
  }
  json_close_list(&writer);
  json_close_object(&writer);
  cJSON *summary = writer.failed ? NULL : cJSON_ParseWithLength(writer.text, writer.length);
  json_writer_free(&writer);
  return summary;
}
