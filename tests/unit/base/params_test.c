#include "base/params.h"
#include "base/random.h"
#include "suite.h"

typedef enum { RED, GREEN } Colour;

typedef struct {
  float rate;
  bool on;
  int32_t count;
  Colour colour;
  int64_t seed;
} Sample;

static const Param first[] = {
    {PARAM(Sample, rate, PARAM_REAL), 0.1, 0, 1},
    {PARAM(Sample, count, PARAM_INTEGER), -7, -10, 10},
    {PARAM(Sample, on, PARAM_BOOLEAN), true},
    {0},
};

static const Param second[] = {
    {PARAM(Sample, colour, PARAM_CHOICE), GREEN,
     .choices = (const char *const[]){"red", "green", NULL}},
    {PARAM(Sample, seed, PARAM_SEED), PARAM_UNSET, 0, SEED_MAX, .optional = true},
    {0},
};

static Settings defaults(void) {
  Settings settings = {0};
  settings_add(&settings, (const Param *const[]){first, second, NULL});
  settings_add(&settings, NULL);
  return settings;
}

TEST(settings_begin_at_the_defaults_as_they_will_be_read) {
  Settings settings = defaults();
  ck_assert_uint_eq(settings.count, 5);
  ck_assert(settings_find(&settings, "rate")->value == (double)0.1f);
  ck_assert_ptr_eq(settings_find(&settings, "seed")->param, &second[1]);
  ck_assert_ptr_null(settings_find(&settings, "rat"));
}

TEST(reading_a_table_fills_its_members_alone) {
  Settings settings = defaults();
  Sample sample = {.seed = 5};
  settings_read(&settings, first, &sample);
  ck_assert(sample.rate == 0.1f && sample.count == -7 && sample.on);
  ck_assert(sample.colour == RED && sample.seed == 5);
  settings_read(&settings, second, &sample);
  ck_assert(sample.colour == GREEN && sample.seed == PARAM_UNSET);
  settings_find(&settings, "seed")->value = SEED_MAX;
  settings_read(&settings, second, &sample);
  ck_assert_int_eq(sample.seed, SEED_MAX);
}
