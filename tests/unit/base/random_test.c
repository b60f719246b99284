#include "base/random.h"
#include "suite.h"

// By the definition: rotl(a + d, 7) + a, before and after one step from {1, 2, 3, 4}.
TEST(the_generator_is_xoshiro128_plus_plus) {
  Random random = {1, 2, 3, 4};
  ck_assert_uint_eq(random_bits(&random), (1 + 4) * 128 + 1);
  ck_assert_uint_eq(random_bits(&random), (7 + (6 << 11)) * 128 + 7);
}

static uint32_t first_bits(uint64_t seed, const char *purpose) {
  Random random = random_stream(seed, purpose);
  return random_bits(&random);
}

TEST(a_stream_depends_on_its_seed_and_purpose_alone) {
  ck_assert_uint_eq(first_bits(1, "a"), first_bits(1, "a"));
  ck_assert_uint_ne(first_bits(1, "a"), first_bits(1, "b"));
  ck_assert_uint_ne(first_bits(1, "a"), first_bits(1 + (UINT64_C(1) << 40), "a"));
}

// Experiments use seeds that differ by one, so first draws matter most. Chi-squared with 63 degrees
// of freedom is over 120 once in 50,000.
TEST(neighbouring_seeds_give_even_and_unrelated_draws) {
  enum { SIDE = 8, EACH = 1000 };
  int counts[SIDE * SIDE] = {0};
  for (uint64_t seed = 0; seed < 2 * SIDE * SIDE * EACH; seed += 2) {
    Random one = random_stream(seed, "test");
    Random next = random_stream(seed + 1, "test");
    counts[random_below(&one, SIDE) * SIDE + (uint32_t)random_between(&next, 0, SIDE)]++;
  }
  double chi_squared = 0;
  for (int i = 0; i < SIDE * SIDE; i++) {
    double off = counts[i] - EACH;
    chi_squared += off * off / EACH;
  }
  ck_assert_double_lt(chi_squared, 120);
}

TEST(the_extreme_draws_stay_in_range) {
  const Random all_ones = {0, 1, 1, UINT32_MAX};
  Random random = all_ones;
  ck_assert_uint_eq(random_bits(&random), UINT32_MAX);
  random = all_ones;
  ck_assert(random_unit(&random) < 1);
  random = all_ones;
  ck_assert_uint_eq(random_below(&random, 10), 9);
  ck_assert(random_unit(&(Random){0, 1, 1, 0}) == 0);
}

TEST(derived_seeds_are_valid_and_differ) {
  uint64_t bits = 0;
  for (uint64_t seed = 0; seed < 100; seed++) {
    ck_assert_uint_ne(seed_derive(seed, "a"), seed_derive(seed, "b"));
    ck_assert_uint_ne(seed_derive(seed, "a"), seed_derive(seed + 1, "a"));
    bits |= seed_derive(seed, "a");
  }
  ck_assert_uint_eq(bits, SEED_MAX);
}
