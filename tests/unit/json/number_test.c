#include "base/random.h"
#include "suite.h"
#include "json/number.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *printed(float value) {
  static char text[NUMBER_TEXT_MAX + 1];
  text[number_print_float(text, value)] = '\0';
  return text;
}

static int significant_digits(const char *text) {
  int count = 0;
  int zeros = 0;
  for (; *text && *text != 'e'; text++) {
    if (*text > '0' && *text <= '9') {
      count += zeros + 1;
      zeros = 0;
    }
    zeros += *text == '0' && count;
  }
  return count;
}

static bool reads_back(const char *text, float value) {
  float narrowed = (float)strtod(text, NULL);
  return narrowed == value && !signbit(narrowed) == !signbit(value) && strtof(text, NULL) == value;
}

static void check_shortest(float value) {
  const char *text = printed(value);
  int digits = significant_digits(text);
  char shorter[64] = "nan";
  if (digits > 1) {
    snprintf(shorter, sizeof shorter, "%.*e", digits - 2, (double)value);
  }
  if (!reads_back(text, value) || reads_back(shorter, value)) {
    ck_abort_msg("%a was printed as %s", (double)value, text);
  }
}

TEST(everyday_numbers_are_plain) {
  const struct {
    float value;
    const char *text;
  } cases[] = {
      {0, "0"},           {-0.0f, "-0.0"},     {1, "1"},          {0.33f, "0.33"},
      {0.5f, "0.5"},      {0.05f, "0.05"},     {-0.67f, "-0.67"}, {200, "200"},
      {100000, "100000"}, {0.0001f, "0.0001"}, {1e-7f, "1e-07"},  {3e20f, "3e+20"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    ck_assert_str_eq(printed(cases[i].value), cases[i].text);
  }
}

TEST(hundredths_and_their_neighbours_come_back_the_same) {
  for (int i = 0; i < 1200; i++) {
    float value = (float)i / 100;
    check_shortest(value);
    check_shortest(nextafterf(value, 99));
    check_shortest(nextafterf(value, -99));
  }
}

TEST(the_float_that_double_rounding_would_change_comes_back_the_same) {
  ck_assert(!reads_back("7.038531e-26", 7.038531e-26f));
  check_shortest(7.038531e-26f);
  check_shortest(-7.038531e-26f);
}

static void check_double(double value) {
  char text[NUMBER_TEXT_MAX + 1] = "";
  text[number_print_double(text, value)] = '\0';
  if (strtod(text, NULL) != value) {
    ck_abort_msg("%a was printed as %s", value, text);
  }
}

TEST(numbers_where_the_notation_or_the_length_changes_come_back_the_same) {
  for (int power = -20; power <= 30; power++) {
    const double edges[] = {pow(10, power), (double)(float)pow(10, power), ldexp(1, power + 23)};
    for (const double *edge = edges; edge < edges + sizeof edges / sizeof *edges; edge++) {
      check_double(*edge);
      check_double(nextafter(*edge, 0));
      check_double(-nextafter(*edge, HUGE_VAL));
      check_shortest((float)*edge);
      check_shortest(nextafterf((float)*edge, 0));
      check_shortest(-nextafterf((float)*edge, INFINITY));
    }
  }
}

TEST(what_is_not_finite_is_null) {
  ck_assert_str_eq(printed(-INFINITY), "null");
  ck_assert_str_eq(printed(NAN), "null");
}

TEST(random_bits_come_back_the_same) {
  Random random = random_stream(1, "numbers");
  for (int i = 0; i < 50000; i++) {
    uint32_t bits[2] = {random_bits(&random), random_bits(&random)};
    float single;
    double wide;
    memcpy(&single, bits, sizeof single);
    memcpy(&wide, bits, sizeof wide);
    if (isfinite(single) && isfinite(wide)) {
      check_shortest(single);
      check_double(wide);
    }
  }
}

TEST(integers_and_seeds_keep_every_digit) {
  const long long cases[] = {0,         9,        10, -1, -10, 281474976710655, 100000000000000,
                             INT64_MAX, INT64_MIN};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    char expected[32];
    char whole[NUMBER_TEXT_MAX + 1] = "";
    char real[NUMBER_TEXT_MAX + 1] = "";
    snprintf(expected, sizeof expected, "%lld", cases[i]);
    whole[number_print_integer(whole, cases[i])] = '\0';
    real[number_print_double(real, (double)cases[i])] = '\0';
    ck_assert_str_eq(whole, expected);
    ck_assert(fabs((double)cases[i]) > 0x1p53 || !strcmp(real, expected));
  }
}
