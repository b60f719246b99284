// A rule compiled for one model: the plan of its Agent.
#pragma once

#include "rule/cost.h"
#include "rule/machine.h"

// The divergence, the generator, and then the attributes.
enum { FIELD_DIVERGENCE, FIELD_GENERATOR, OWN_FIELDS };

typedef struct {
  const MachineKernels *kernels;
  char *memory; // the constants, and then the tapes
  const Instruction *tapes[WAYS][ROUTINES];
  size_t first_field, field_count; // in the layout
  size_t generator_at;
  size_t lane_offsets[OWN_FIELDS + RULE_ATTRIBUTES_MAX], lane_scratch_at;
  bool is_read_only[OWN_FIELDS + RULE_ATTRIBUTES_MAX]; // after __init__
  int32_t bad_action;                     // the divergence of an action that the world cannot take
  bool learns_from_vectors[REGION_COUNT]; // when a robot runs alone
  Error start_fault;                      // the Agent's, if it has one
  TickCost cost;
  double work; // steps in the worst tick
} Program;

// A controller's `prepare` and `clear`.
bool program_compile(Agent *agent, Error *error);
void program_clear(Agent *agent);
