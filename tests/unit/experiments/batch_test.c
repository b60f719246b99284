#include "base/random.h"
#include "experiments/batch.h"
#include "experiments/plan_read.h"
#include "experiments/spec.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>

static const char *const specs[] = {
    "{\"world\":\"arena\",\"params\":{\"time_limit\":10},\"episodes\":2,\"seed\":1,\"trials\":90,"
    "\"averages\":[\"dominance\"],\"curves\":{\"fields\":[\"reward\",\"distance\"],\"every\":17}}",
    "{\"world\":\"maze\",\"params\":{\"train_ticks\":850,\"eval_ticks\":99,\"batch_passes\":1},"
    "\"episodes\":2,\"seed\":1,\"trials\":6,\"curves\":{\"fields\":\"reward\",\"every\":300}}",
};

typedef struct {
  Csv rows;
  Tally *tally;
} Result;

// With no `random`, in one batch and one slice.
static Result run_in_batches(const Plan *plan, Random *random) {
  Result result = {.tally = calloc(1, tally_size(plan))};
  PreparedCondition *prepared = prepared_create(plan, 0, simd_best());
  Batch batch = {0};
  Scratch scratch = {0};
  for (int64_t first = 0; first < plan->trials;) {
    batch_empty(&batch);
    do {
      uint32_t left = (uint32_t)(plan->trials - first);
      uint32_t count = random ? 1 + random_below(random, left) : left;
      batch_include(&batch, prepared,
                    (Portion){0, first, 1, count, random ? 1 + random_below(random, count) : 1});
      first += count;
    } while (first < plan->trials && random_below(random, 2));
    while (!batch_is_finished(&batch)) {
      ck_assert(batch_advance(&batch, random ? 2e4 : 1e12, &scratch, &(Error){0}));
    }
    csv_add_plain(&result.rows, batch.rows.text, batch.rows.length - 1);
    csv_end_line(&result.rows);
    for (size_t i = 0; i < batch.count; i++) {
      tally_add(plan, result.tally, tally_at(plan, batch.tallies.memory, i));
    }
  }
  batch_free(&batch);
  prepared_release(prepared);
  scratch_free(&scratch);
  return result;
}

TEST_EACH(neither_batches_nor_slices_change_a_bit, 8) {
  Error error;
  const char *spec = specs[_i % 2];
  Plan *plan = plan_read(spec_parse(spec, strlen(spec), &error), NULL, &error);
  ck_assert_msg(plan, "%s", error.message);
  Random random = random_stream((uint64_t)_i, "test");
  Result results[] = {run_in_batches(plan, NULL), run_in_batches(plan, &random)};
  ck_assert_int_eq(results[0].tally->trials, plan->trials);
  ck_assert_uint_eq(results[0].rows.length, results[1].rows.length);
  ck_assert_mem_eq(results[0].rows.text, results[1].rows.text, results[0].rows.length);
  ck_assert_mem_eq(results[0].tally, results[1].tally, tally_size(plan));
  for (size_t i = 0; i < 2; i++) {
    free(results[i].rows.text);
    free(results[i].tally);
  }
  plan_free(plan);
}

TEST_EACH(moments_agree_with_two_passes_in_doubles, 12) {
  enum { COUNT = 500 };
  Random random = random_stream((uint64_t)_i, "test");
  float scale = powf(10, (float)(_i - 3));
  double values[COUNT], mean = 0, squares = 0;
  Moments moments = {0};
  for (size_t i = 0; i < COUNT; i++) {
    values[i] = (double)(scale * random_between(&random, -0.5f, 2));
    mean += values[i] / COUNT;
    moments_add(&moments, values[i]);
  }
  for (size_t i = 0; i < COUNT; i++) {
    squares += (values[i] - mean) * (values[i] - mean);
  }
  ck_assert_double_eq_tol(moments_mean(&moments) / mean, 1, 1e-6);
  ck_assert_double_eq_tol(moments_deviation(&moments) / sqrt(squares / (COUNT - 1)), 1, 1e-6);
}

TEST(every_built_in_spec_has_its_file_s_name_and_makes_a_plan) {
  for (size_t i = 0; spec_builtin_name(i); i++) {
    Error error;
    cJSON *spec = spec_builtin(spec_builtin_name(i), &error);
    Plan *plan = spec ? plan_read(spec, NULL, &error) : NULL;
    ck_assert_msg(plan, "%s: %s", spec_builtin_name(i), error.message);
    ck_assert_str_eq(cJSON_GetObjectItem(spec, "name")->valuestring, spec_builtin_name(i));
    plan_free(plan);
  }
}
