// What the protocol calls a ControllerInfo.
#pragma once

#include "base/world.h"
#include "json/writer.h"

// Writes the list of fields. It is passed in because one of those fields is written here.
typedef void DescribeFields(JsonWriter *writer, const Spec *spec);

// For a spec that has every parameter at its default.
void controller_info_write(JsonWriter *writer, const Spec *spec, DescribeFields *describe_fields);
// The same defaults, with the model's own robot, and with the text and state of any rule.
void controller_info_write_model(JsonWriter *writer, const Model *model,
                                 DescribeFields *describe_fields);
