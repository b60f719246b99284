#include "base/damage.h"

#define ROW(member, value, least, most)                                                            \
  PARAM(Damage, member, PARAM_REAL), (value), (least), (most), .live = true, .is_damage = true,    \
                                                               .source = SOURCE_ASSUMED

const Param damage_params[] = {
    {ROW(sensor_noise, 0, 0, 100),
     .meaning =
         "Damage: the standard deviation of noise on each reading. In the maze it is a share "
         "of the sensor's range."},
    {ROW(action_gain, 1, -100, 100),
     .meaning = "Damage: multiplies the steering, so -1 swaps left and right."},
    {ROW(action_bias, 0, -100, 100),
     .meaning = "Damage: is added to the steering. Above 0 it pulls to the left."},
    {ROW(action_noise, 0, 0, 100),
     .meaning = "Damage: the standard deviation of noise on the steering."},
    {0},
};

Damage damage_read(const Settings *settings) {
  Damage given;
  settings_read(settings, damage_params, &given);
  return (Damage){unless_negligible(given.sensor_noise), unless_negligible(given.action_gain),
                  unless_negligible(given.action_bias), unless_negligible(given.action_noise)};
}
