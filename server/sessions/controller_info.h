// Describes a controller to clients: as what the protocol calls a ControllerInfo, which is for
// people, and as the field `interface`, which is for a client that compiles or runs rules.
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
// Only what a rule is told: its sensors, and the values of the parameters that are not damage.
void controller_info_write_interface(JsonWriter *writer, const Model *model);
