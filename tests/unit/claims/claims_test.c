#include "claims/statistic.h"
#include "claims/wording.h"
#include "quoted_json.h"
#include "suite.h"
#include "json/reader.h"

#include <math.h>
#include <stdio.h>

#define CONDITION(a, b, wins, time)                                                                \
  "{'coordinates':{'a':" #a ",'b':" #b "},'trials':100,'outcomes':{'won':{'count':" #wins "}},"    \
  "'measures':{'time':[null," time "]}}"

// The times are 1, 2, 3 in the first condition and 5, 9 in the second.
static const char summaries_text[] =
    "{'e':{'spec':{'axes':{'a':[1,2],'b':[1,2]}},'outcomes':['won'],'measures':{'time':''},"
    "'conditions':[" // clang-format off
    CONDITION(1, 1, 10, "{'count':3,'mean':2,'sd':1,'min':1,'max':3}") ","
    CONDITION(1, 2, 20, "{'count':2,'mean':7,'sd':2.828427,'min':5,'max':9}") ","
    CONDITION(2, 1, 60, "null") ","
    CONDITION(2, 2, 90, "null") "]}}"; // clang-format on

static bool try_statistic(const char *text, Estimate *estimate) {
  cJSON *summaries = parse(summaries_text);
  cJSON *statistic = parse(text);
  Error error;
  bool sound = statistic_estimate(summaries, "e", statistic, Z_95, estimate, &error);
  cJSON_Delete(statistic);
  cJSON_Delete(summaries);
  return sound;
}

static Estimate estimate_of(const char *text) {
  Estimate estimate;
  ck_assert_msg(try_statistic(text, &estimate), "%s", text);
  return estimate;
}

TEST(statistics_choose_and_combine_conditions) {
  static const struct {
    const char *text;
    double value;
  } cases[] = {
      {"{'of':'won'}", 0.45},
      {"{'of':['won','won'],'where':{'a':1}}", 0.3},
      {"{'of':'won','where':{'a':2,'b':[1,2]}}", 0.75},
      {"{'of':'won','gap':{'of':['a','b'],'from':1,'to':5}}", 0.6},
      {"{'of':'won','gap':{'of':['a','b'],'from':1,'to':5,'either_way':true}}", 0.4},
      {"{'minus':[{'of':'won'},{'of':'won','where':{'a':1}}],'where':{'a':2,'b':2}}", 0.7},
      {"{'over':[{'of':'won','where':{'a':2}},0.5]}", 1.5},
      {"{'least':[{'of':'won'}],'each':{'b':true}}", 0.35},
      {"{'most':[{'of':'won'}],'each':{'a':true,'b':[1]}}", 0.6},
      {"{'deviation':[{'of':'won'}],'each':{'a':true}}", 0.3},
      {"{'correlation':[{'of':'won'},{'minus':[1,{'of':'won'}]}],'each':{'a':true,'b':true}}", -1},
      {"{'mean':[{'of':'time.$i'}],'each':{'$i':[0,1],'b':true}}", 4.5},
      {"{'of':'time.1','take':'max'}", 9},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    double value = estimate_of(cases[i].text).value;
    ck_assert_msg(fabs(value - cases[i].value) < 1e-9, "%s is %g", cases[i].text, value);
  }
}

TEST(pooled_means_have_the_interval_of_all_their_trials) {
  // 1, 2, 3, 5 and 9 have a mean of 4 and a variance of 10.
  ck_assert_double_eq_tol(estimate_of("{'of':'time.1'}").high, 4 + 2.7764 * sqrt(10.0 / 5), 0.01);
}

TEST(a_sample_of_conditions_is_less_sure_than_their_trials) {
  // 0.1, 0.2, 0.6 and 0.9 have a variance of 0.41 / 3.
  Estimate sample = estimate_of("{'sample':[{'of':'won'}],'each':{'a':true,'b':true}}");
  ck_assert_double_eq_tol(sample.high, 0.45 + 3.1824 * sqrt(0.41 / 3 / 4), 0.002);
}

TEST(the_best_of_many_is_not_taken_at_its_face) {
  Estimate best = estimate_of("{'most':[{'of':'won'}],'each':{'a':true,'b':true}}");
  Estimate alone = estimate_of("{'of':'won','where':{'a':2,'b':2}}");
  ck_assert(best.low < alone.low && best.high == alone.high);
}

TEST(a_name_that_the_summary_lacks_is_an_error) {
  static const char *const mistakes[] = {
      "{'of':'wun'}",          "{'of':'won','where':{'c':1}}",
      "{'of':'won','in':'f'}", "{'of':'won','where':{'a':3}}",
      "{'leest':[1]}",         "{'least':[{'of':'won'}],'each':{'c':true}}"};
  for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
    ck_assert_msg(!try_statistic(mistakes[i], &(Estimate){0}), "%s", mistakes[i]);
  }
}

// 180 wins in 400 have the 99.9% interval from 0.3706 to 0.5321.
static const char *const verdicts[][3] = {
    {"'ours':{'of':'won'},'above':0.37,'below':0.54", "holds", "45.0% [37.1, 53.2]"},
    {"'ours':{'of':'won'},'above':0.37,'fitted':true", "holds because it was fitted"},
    {"'ours':{'of':'won'},'above':0.37,'near_bound':true", "can't tell"},
    {"'ours':{'of':'won'},'above':0.29,'near_bound':true", "holds"},
    {"'ours':{'of':'won'},'above':0.38", "can't tell"},
    {"'ours':{'of':'won'},'above':0.53", "can't tell"},
    {"'ours':{'of':'won'},'above':0.54,'fitted':true", "doesn't hold"},
    {"'ours':{'of':'won'},'below':0.37", "doesn't hold"},
    {"'ours':{'of':'won'},'above':0,'needs_trials':30", "can't tell"},
    {"'ours':{'of':'time.0'},'below':100", "can't tell", "no value"},
    {"'ours':{'least':[{'of':'won'},{'of':'time.0'}]},'above':0.1", "can't tell",
     "45.0% [0.0, 53.2]"},
    {"'why':'unmeasured'", "can't tell"},
};

TEST_EACH(a_verdict_goes_by_the_whole_interval, sizeof verdicts / sizeof *verdicts) {
  char text[200];
  snprintf(text, sizeof text, "{'claim':'c','in':'e','unit':'percent',%s}", verdicts[_i][0]);
  cJSON *claim = parse(text);
  cJSON *summaries = parse(summaries_text);
  Judgement judgement;
  ck_assert(claim_judge(&judgement, claim, summaries, &(Error){0}));
  ck_assert_str_eq(verdict_word(judgement.verdict), verdicts[_i][1]);
  if (verdicts[_i][2]) {
    Phrase figure = phrase_of_figure(claim, judgement.ours);
    ck_assert_str_eq(figure.text, verdicts[_i][2]);
  }
  cJSON_Delete(summaries);
  cJSON_Delete(claim);
}
