// What the protocol calls a ControllerInfo.
#pragma once

#include "base/world.h"
#include "json/writer.h"

// For a spec that has every parameter at its default.
void controller_info_write(JsonWriter *writer, const Spec *spec);
// The same defaults, with the model's own robot, and with the text and state of any rule.
void controller_info_write_model(JsonWriter *writer, const Model *model);
