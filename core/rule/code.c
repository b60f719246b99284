#include "rule/code.h"

#include <assert.h>
#include <string.h>

#define OPERATION_ROW(name, inputs, result, steps, on_integers, fault)                             \
  [OP_##name] = {inputs, result, steps, OP_##on_integers, FAULT_##fault},
const Operation operations[OP_COUNT] = {ELEMENTWISE_OPERATIONS(OPERATION_ROW) AXIS_OPERATIONS(
    OPERATION_ROW) OTHER_OPERATIONS(OPERATION_ROW)};

double shape_count(Shape shape) {
  double count = 1;
  for (int axis = 0; axis < shape.rank; axis++) {
    count *= shape.sizes[axis];
  }
  return count;
}

bool shapes_equal(Shape a, Shape b) {
  return a.rank == b.rank && memcmp(a.sizes, b.sizes, (size_t)a.rank * sizeof *a.sizes) == 0;
}

bool shape_next(Shape shape, int32_t *index) {
  for (int axis = shape.rank - 1; axis >= 0; axis--) {
    if (++index[axis] < shape.sizes[axis]) {
      return true;
    }
    index[axis] = 0;
  }
  return false;
}

View view_whole(Buffer *buffer) {
  View view = {buffer, buffer->shape};
  for (int axis = 0; axis < view.shape.rank; axis++) {
    view.axes[axis] = (int8_t)axis;
    view.steps[axis] = 1;
  }
  return view;
}

bool views_equal(const View *a, const View *b) {
  if (a->buffer != b->buffer || !shapes_equal(a->shape, b->shape) ||
      memcmp(a->starts, b->starts, sizeof a->starts) != 0) {
    return false;
  }
  for (int axis = 0; axis < a->shape.rank; axis++) {
    bool moves_alike = a->steps[axis] == b->steps[axis] && a->axes[axis] == b->axes[axis];
    if (a->shape.sizes[axis] > 1 && !moves_alike) {
      return false;
    }
  }
  return true;
}

bool view_is_whole(const View *view) {
  View whole = view_whole(view->buffer);
  return views_equal(view, &whole);
}

static void copy_axis(View *to, int to_axis, const View *from, int from_axis) {
  to->shape.sizes[to_axis] = from->shape.sizes[from_axis];
  to->steps[to_axis] = from->steps[from_axis];
  to->axes[to_axis] = from->axes[from_axis];
}

View view_insert_axis(View view, int axis, int32_t size) {
  assert(view.shape.rank < AXES_MAX);
  for (int later = view.shape.rank++; later > axis; later--) {
    copy_axis(&view, later, &view, later - 1);
  }
  view.shape.sizes[axis] = size;
  view.steps[axis] = 0;
  view.axes[axis] = 0;
  return view;
}

View view_at(View view, int axis, int32_t index) {
  view.starts[view.axes[axis]] += index * view.steps[axis];
  for (view.shape.rank--; axis < view.shape.rank; axis++) {
    copy_axis(&view, axis, &view, axis + 1);
  }
  return view;
}

View view_slice(View view, int axis, int32_t first, int32_t count, int32_t step) {
  view.starts[view.axes[axis]] += count > 0 ? first * view.steps[axis] : 0;
  view.steps[axis] *= count > 1 ? step : 1;
  view.shape.sizes[axis] = count;
  return view;
}

View view_move_axis(View view, int from, int to) {
  View moved = view_insert_axis(view_at(view, from, 0), to, 0);
  copy_axis(&moved, to, &view, from);
  return moved;
}

View view_broadcast(View view, Shape shape) {
  while (view.shape.rank < shape.rank) {
    view = view_insert_axis(view, 0, 1);
  }
  for (int axis = 0; axis < shape.rank; axis++) {
    if (view.shape.sizes[axis] != shape.sizes[axis]) {
      assert(view.shape.sizes[axis] == 1);
      view.steps[axis] = 0;
      view.axes[axis] = 0;
    }
  }
  view.shape = shape;
  return view;
}

size_t view_locate(const View *view, const int32_t *index) {
  int32_t at[AXES_MAX];
  memcpy(at, view->starts, sizeof at);
  for (int axis = 0; axis < view->shape.rank; axis++) {
    at[view->axes[axis]] += index[axis] * view->steps[axis];
  }
  size_t place = 0;
  for (int axis = 0; axis < view->buffer->shape.rank; axis++) {
    assert(at[axis] >= 0 && at[axis] < view->buffer->shape.sizes[axis]);
    place = place * (size_t)view->buffer->shape.sizes[axis] + (size_t)at[axis];
  }
  return place;
}

int32_t node_length(const Node *node) {
  const View *view = node->op == OP_PUT ? &node->target : &node->inputs[node->op == OP_TAKE];
  return view->shape.sizes[node->shape.rank];
}

// However small an operation is, starting it costs about this many steps.
enum { STEPS_TO_START = 16 };

static double tree_steps(const Node *node) {
  double numbers = shape_count(node->shape) * (op_reduces(node->op) ? node_length(node) : 1);
  double steps = STEPS_TO_START + numbers * operations[node->op].steps;
  for (int i = 0; i < INPUTS_MAX; i++) {
    steps += node->fused[i] ? tree_steps(node->fused[i]) : 0;
  }
  return steps;
}

// Both arms of an `if` count, since robots in lanes may need both.
double routine_work(const Routine *routine, int *worst) {
  double total = 0;
  double most = 0;
  for (const Node *node = routine->head.next; node; node = node->next) {
    double steps = node->block->repeats * tree_steps(node);
    total += steps;
    if (steps > most) {
      most = steps;
      *worst = node->line;
    }
  }
  return total;
}
