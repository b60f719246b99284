#include "base/maths.h"
#include "base/random.h"
#include "suite.h"

TEST(direction_agrees_with_libm) {
  for (int i = -200000; i <= 200000; i++) {
    float angle = (float)i * 1e-4f;
    Vector ours = direction(angle);
    double worst =
        fmax(fabs((double)ours.x - cos((double)angle)), fabs((double)ours.y - sin((double)angle)));
    if (worst > 2e-7) {
      ck_abort_msg("off by %g at %g", worst, (double)angle);
    }
  }
}

TEST(angle_of_agrees_with_libm) {
  Random random = random_stream(1, "test");
  for (int i = 0; i < 200000; i++) {
    Vector vector = {random_between(&random, -50, 50), random_between(&random, -50, 50)};
    double off = fabs((double)angle_of(vector) - atan2((double)vector.y, (double)vector.x));
    if (off > 4e-7) {
      ck_abort_msg("off by %g at (%g, %g)", off, (double)vector.x, (double)vector.y);
    }
  }
  ck_assert(angle_of((Vector){0, 0}) == 0);
}

TEST(wrapping_keeps_the_direction) {
  for (int i = -1000; i <= 1000; i++) {
    float angle = (float)i * 0.731f;
    float wrapped = wrap_angle(angle);
    ck_assert(fabsf(wrapped) <= PI);
    ck_assert_double_eq_tol(remainder((double)wrapped - (double)angle, 2 * M_PI), 0, 1e-5);
  }
}
