#include "rule/plan.h"

#include <math.h>

enum { FLOAT_BYTES = sizeof(float), SHAPES_MAX = 16, SEARCH_NODES_MAX = 20000 };

static bool is_in_lanes(Target target, const Buffer *buffer) {
  return target.way == IN_LANES && buffer->region != REGION_CONSTANTS;
}

static size_t padded(size_t count, int multiple) {
  return (count + (size_t)multiple - 1) / (size_t)multiple * (size_t)multiple;
}

// With NO_AXIS, the stride that an axis before the first would have.
ptrdiff_t buffer_stride(Target target, const Buffer *buffer, int axis) {
  bool in_lanes = is_in_lanes(target, buffer);
  int inner = in_lanes ? NO_AXIS : buffer->inner_axis;
  size_t stride = in_lanes ? AGENT_LANES * FLOAT_BYTES : FLOAT_BYTES;
  if (inner != NO_AXIS && axis != inner) {
    stride *= padded((size_t)buffer->shape.sizes[inner], target.vector_floats);
  } else if (inner != NO_AXIS) {
    return FLOAT_BYTES;
  }
  for (int later = axis + 1; later < buffer->shape.rank; later++) {
    stride *= later == inner ? 1 : (size_t)buffer->shape.sizes[later];
  }
  return (ptrdiff_t)stride;
}

size_t buffer_bytes(Target target, const Buffer *buffer) {
  return state_aligned((size_t)buffer_stride(target, buffer, NO_AXIS));
}

ptrdiff_t view_offset(Target target, const View *view) {
  ptrdiff_t offset = 0;
  for (int axis = 0; axis < view->buffer->shape.rank; axis++) {
    offset +=
        view->starts[axis] ? view->starts[axis] * buffer_stride(target, view->buffer, axis) : 0;
  }
  return offset;
}

ptrdiff_t view_stride(Target target, const View *view, int axis) {
  if (view->steps[axis] == 0 || view->shape.sizes[axis] == 1) {
    return 0;
  }
  return view->steps[axis] * buffer_stride(target, view->buffer, view->axes[axis]);
}

static bool is_contiguous(const View *view, int axis) {
  return view->steps[axis] == 1 && view->axes[axis] == view->buffer->inner_axis;
}

bool lies_along(const View *view, int axis) {
  return axis == NO_AXIS || view->steps[axis] == 0 || is_contiguous(view, axis);
}

bool sums_along(const Node *node) {
  int axis = node->shape.rank;
  return node->op == OP_DOT_INTERLEAVED && lies_along(&node->inputs[0], axis) &&
         lies_along(&node->inputs[1], axis) &&
         (node->inputs[0].steps[axis] != 0 || node->inputs[1].steps[axis] != 0);
}

double distinct_elements(const View *view) {
  double count = 1;
  for (int axis = 0; axis < view->shape.rank; axis++) {
    count *= view->steps[axis] != 0 ? view->shape.sizes[axis] : 1;
  }
  return count;
}

// The figures here are rough counts of cycles on recent processors.
static double node_cycles(Target target, const Node *node, int axis, double vectors) {
  double each = 0.6 * operations[node->op].steps;
  if (target.way == ALONE && (node->op == OP_TAKE || node->op == OP_PUT)) {
    each = 3;
  }
  double cycles = vectors * each;
  if (target.way == ALONE && axis == NO_AXIS && sums_along(node)) {
    cycles = vectors * (6 + (double)node_length(node) / target.vector_floats);
  } else if (op_reduces(node->op)) {
    double chains = node->op == OP_DOT_INTERLEAVED ? 2 * vectors : fmax(vectors, 4);
    cycles = chains * each * node_length(node);
  }
  cycles += 3 * ceil(vectors / 8);
  for (int i = 0; i < operations[node->op].inputs; i++) {
    if (node->fused[i]) {
      cycles += node_cycles(target, node->fused[i], axis, vectors);
    } else if (!lies_along(&node->inputs[i], axis)) {
      cycles += 20 + 1.5 * distinct_elements(&node->inputs[i]);
    }
  }
  return cycles;
}

static double cycles_along(Target target, const Node *root, int axis) {
  double vectors = shape_count(root->shape);
  if (target.way == IN_LANES) {
    vectors *= (double)AGENT_LANES / target.vector_floats;
  } else if (axis != NO_AXIS) {
    double size = root->shape.sizes[axis];
    vectors *= ceil(size / target.vector_floats) / size;
  }
  return 6 + vectors + node_cycles(target, root, axis, vectors);
}

int choose_vector_axis(Target target, const Node *root) {
  for (int axis = 0; target.way == ALONE && axis < root->shape.rank; axis++) {
    if (root->shape.sizes[axis] > 1 && is_contiguous(&root->target, axis)) {
      bool is_faster = cycles_along(target, root, axis) <= cycles_along(target, root, NO_AXIS);
      return is_faster ? axis : NO_AXIS;
    }
  }
  return NO_AXIS;
}

double tree_cycles(Target target, const Node *root) {
  if (op_is_control(root->op) || root->op == OP_GIVEN) {
    return 3;
  }
  if (root->op == OP_DRAW) {
    return 10 + shape_count(root->shape) * (target.way == ALONE ? 4 : 64.0 / target.vector_floats);
  }
  return cycles_along(target, root, choose_vector_axis(target, root));
}

// Arrays of one shape are mostly used in the same operations, so they share a layout.
typedef struct {
  Buffer **buffers;
  size_t count;
} ShapeClass;

typedef struct {
  Pool *pool;
  Target target;
  ShapeClass classes[SHAPES_MAX];
  size_t count;
} Search;

static int least_padded_axis(Target target, Buffer *buffer) {
  int best = buffer->inner_axis = buffer->shape.rank - 1;
  ptrdiff_t least = buffer_stride(target, buffer, NO_AXIS);
  for (buffer->inner_axis = best - 1; buffer->inner_axis >= 0; buffer->inner_axis--) {
    ptrdiff_t bytes = buffer_stride(target, buffer, NO_AXIS);
    best = bytes < least ? buffer->inner_axis : best;
    least = bytes < least ? bytes : least;
  }
  return best;
}

static void add_buffer(Search *search, Buffer *buffer) {
  if (!buffer || buffer->shape.rank < 2 || buffer->has_layout) {
    return;
  }
  buffer->has_layout = true;
  buffer->inner_axis = least_padded_axis(search->target, buffer);
  size_t i = 0;
  while (i < search->count && !shapes_equal(search->classes[i].buffers[0]->shape, buffer->shape)) {
    i++;
  }
  if (i < SHAPES_MAX) {
    search->count += i == search->count;
    APPEND(search->pool, search->classes[i].buffers, search->classes[i].count, buffer);
  }
}

static void add_inputs(Search *search, const Node *node) {
  for (int i = 0; i < operations[node->op].inputs; i++) {
    if (node->fused[i]) {
      add_inputs(search, node->fused[i]);
    } else {
      add_buffer(search, node->inputs[i].buffer);
    }
  }
}

double tick_cycles(Target target, const Code *code) {
  double cycles = CALL_CYCLES;
  for (RoutineKind kind = ROUTINE_ACT; kind < ROUTINES; kind++) {
    for (const Node *node = code->routines[kind].head.next; node; node = node->next) {
      cycles += node->block->repeats * tree_cycles(target, node);
    }
  }
  return cycles;
}

static void set_inner_axis(const ShapeClass *class, int axis) {
  for (size_t i = 0; i < class->count; i++) {
    class->buffers[i]->inner_axis = axis;
  }
}

// Starts from the layouts with the least padding, and tries each other axis for each shape in turn.
void choose_layouts(Pool *pool, Code *code, int vector_floats) {
  Search search = {pool, {ALONE, vector_floats}};
  for (size_t i = 0; i < code->attribute_count; i++) {
    add_buffer(&search, code->attributes[i].buffer);
  }
  size_t nodes = 0;
  for (RoutineKind kind = ROUTINES; kind-- > 0;) {
    for (const Node *node = code->routines[kind].head.next; node; node = node->next) {
      add_buffer(&search, node->target.buffer);
      add_inputs(&search, node);
      nodes += (size_t)node->size;
    }
  }
  double least = tick_cycles(search.target, code);
  for (size_t i = 0; i < search.count && nodes * i < SEARCH_NODES_MAX; i++) {
    const ShapeClass *class = &search.classes[i];
    Buffer *first = class->buffers[0];
    int original = first->inner_axis;
    int best = original;
    size_t most_bytes = 4 * buffer_bytes(search.target, first);
    for (int axis = 0; axis < first->shape.rank; axis++) {
      set_inner_axis(class, axis);
      bool is_worth_trying = axis != original && first->shape.sizes[axis] > 1 &&
                             buffer_bytes(search.target, first) <= most_bytes;
      double cycles = is_worth_trying ? tick_cycles(search.target, code) : HUGE_VAL;
      best = cycles < least ? axis : best;
      least = fmin(cycles, least);
    }
    set_inner_axis(class, best);
  }
}
