// How arrays lie in memory, and which axis of an operation a vector runs along. These choices only
// change speed.
#pragma once

#include "rule/code.h"

typedef struct {
  Way way;
  int vector_floats;
} Target;

// When a robot runs alone, a buffer's inner axis is padded to whole vectors. In lanes every element
// is a row of AGENT_LANES values, except a constant's.
size_t buffer_bytes(Target target, const Buffer *buffer);
ptrdiff_t buffer_stride(Target target, const Buffer *buffer, int axis);
// In bytes: from the buffer's start, and from one element to the next along an axis of the view.
ptrdiff_t view_offset(Target target, const View *view);
ptrdiff_t view_stride(Target target, const View *view, int axis);
// How many elements a view has, without its repeats.
double distinct_elements(const View *view);

// Whether a robot alone can read an input as vectors along this axis, or needs a copy of it first.
bool lies_along(const View *view, int axis);
// Whether an interleaved sum can take whole vectors along its own axis.
bool sums_along(const Node *node);
// For a robot alone. With NO_AXIS, a vector holds one element.
int choose_vector_axis(Target target, const Node *root);
// Sets every buffer's inner axis, in optimised code.
void choose_layouts(Pool *pool, Code *code, int vector_floats);

enum { CALL_CYCLES = 60 }; // of calling act and learn, before they do anything

// About how many cycles a tick takes if every branch is taken, and one tree if it runs once.
double tick_cycles(Target target, const Code *code);
double tree_cycles(Target target, const Node *root);
