// What users can observe of a rule: its attributes, and why it diverged.
#pragma once

#include "base/controller.h"

extern const Readout rule_readouts[];
