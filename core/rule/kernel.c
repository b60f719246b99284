// Turns one tree of operations into a nest of loops over tiles.
//
// First the tree becomes the steps for one tile, whose operands have a stride along every axis.
// Then one axis is chosen to run along the tile, and the steps are written out inside loops over
// the rest.
#include "rule/assembler.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
  LANE_AXIS = AXES_MAX, // in lanes, the vectors that make up one row
  STEPS_MAX = INPUTS_MAX * TREE_SIZE_MAX + 2,
  UNROLLED_MAX = 96, // instructions
  TILE_BYTES = TILE_MAX * STATE_ALIGNMENT,
};

// Where an operand is, for every tile. Strides are in bytes from one vector to the next.
typedef struct {
  bool is_used, is_scalar;
  bool is_spill; // it holds one tile, whichever that is
  Region region;
  int32_t offset, strides[NEST_MAX], step;
} Access;

typedef struct {
  int opcode;
  Access a, b;
  const Node *node;
  Fault fault;
  bool is_reversed;
} TileStep;

typedef struct {
  int axis;
  int32_t step; // vectors along it for each trip
  Cursor cursors[STEPS_MAX];
  size_t cursor_count;
} OpenLoop;

typedef struct {
  Assembler *assembler;
  const Node *root;
  int vector_axis, tile_axis;
  int32_t counts[NEST_MAX]; // vectors along each axis
  Access mask;
  bool stores_masked;
  TileStep steps[STEPS_MAX];
  size_t step_count;
  struct {
    size_t offset, size;
  } borrowed[STEPS_MAX];
  size_t borrowed_count;

  // While the nest is written out.
  int32_t index[NEST_MAX];
  OpenLoop loops[NEST_MAX];
  size_t loop_count;
} Kernel;

static size_t borrow(Kernel *kernel, size_t size) {
  size_t offset = take_scratch(kernel->assembler, size);
  kernel->borrowed[kernel->borrowed_count].offset = offset;
  kernel->borrowed[kernel->borrowed_count++].size = size;
  return offset;
}

// The steps for one tile

// A copy of an input whose elements lie along the vector axis.
static View rearranged(Kernel *kernel, const View *view) {
  Assembler *assembler = kernel->assembler;
  View source = *view;
  for (int axis = 0; axis < source.shape.rank; axis++) {
    source.shape.sizes[axis] = source.steps[axis] == 0 ? 1 : source.shape.sizes[axis];
  }
  Buffer *buffer = NEW(assembler->pool, Buffer);
  *buffer = (Buffer){REGION_SCRATCH, view->buffer->type, source.shape,
                     .inner_axis = kernel->vector_axis, .is_placed = {true}};
  buffer->offsets[ALONE] = borrow(kernel, buffer_bytes(assembler->target, buffer));
  Node copy = {OP_COPY, source.shape, view_whole(buffer), {source}, kernel->root->block};
  assemble_tree_along(assembler, &copy, NO_AXIS);
  return view_broadcast(copy.target, view->shape);
}

static Access access_to(Kernel *kernel, const Node *node, View view) {
  Target target = kernel->assembler->target;
  if (!lies_along(&view, kernel->vector_axis)) {
    view = rearranged(kernel, &view);
  }
  ptrdiff_t offset = (ptrdiff_t)place_buffer(kernel->assembler, view.buffer);
  Access access = {true, .region = view.buffer->region,
                   .offset = (int32_t)(offset + view_offset(target, &view))};
  for (int axis = 0; axis < node->shape.rank; axis++) {
    int floats = axis == kernel->vector_axis ? target.vector_floats : 1;
    access.strides[axis] = (int32_t)view_stride(target, &view, axis) * floats;
  }
  if (view.shape.rank > node->shape.rank) {
    access.step = (int32_t)view_stride(target, &view, node->shape.rank);
  }
  if (target.way == IN_LANES) {
    access.is_scalar = access.region == REGION_CONSTANTS;
    access.strides[LANE_AXIS] = access.is_scalar ? 0 : target.vector_floats * (int)sizeof(float);
  } else {
    access.is_scalar = kernel->vector_axis == NO_AXIS || access.strides[kernel->vector_axis] == 0;
  }
  return access;
}

static bool is_one_number(const Access *access) {
  static const int32_t still[NEST_MAX] = {0};
  return access->is_scalar && memcmp(access->strides, still, sizeof still) == 0;
}

static void add_step(Kernel *kernel, TileStep step) {
  assert(kernel->step_count < STEPS_MAX);
  TileStep *last = kernel->step_count > 0 ? &kernel->steps[kernel->step_count - 1] : NULL;
  if (step.opcode == OP_ADD && last && last->opcode == OP_MULTIPLY && is_one_number(&last->a)) {
    last->opcode = CODE_MULTIPLY_ADD;
    last->b = step.a;
    return;
  }
  kernel->steps[kernel->step_count++] = step;
}

static void compute(Kernel *kernel, const Node *node);

// The tree that computes an input, or NULL if it is only read.
static const Node *subtree(const Node *node, int input, const View **leaf) {
  while (node->fused[input] && node->fused[input]->op == OP_COPY) {
    node = node->fused[input];
    input = 0;
  }
  *leaf = &node->inputs[input];
  return node->fused[input];
}

static bool is_leaf(const Node *node, int input) {
  const View *leaf = NULL;
  return !subtree(node, input, &leaf);
}

// An input as an operand. If it has to be computed, that overwrites the tile.
static Access operand(Kernel *kernel, const Node *node, int input) {
  const View *leaf = NULL;
  const Node *tree = subtree(node, input, &leaf);
  if (!tree) {
    return access_to(kernel, node, *leaf);
  }
  compute(kernel, tree);
  Access spill = {true, .is_spill = true, .offset = (int32_t)borrow(kernel, TILE_BYTES)};
  add_step(kernel, (TileStep){CODE_STORE, spill});
  return spill;
}

static void compute_input(Kernel *kernel, const Node *node, int input) {
  const View *leaf = NULL;
  const Node *tree = subtree(node, input, &leaf);
  if (tree) {
    compute(kernel, tree);
  } else {
    add_step(kernel, (TileStep){OP_COPY, access_to(kernel, node, *leaf)});
  }
}

static void add_pair_step(Kernel *kernel, int opcode, const Node *node) {
  Access a = operand(kernel, node, 0);
  add_step(kernel, (TileStep){opcode, a, operand(kernel, node, 1), node});
}

static bool is_plain_product(const Node *node) {
  return node && node->op == OP_MULTIPLY && is_leaf(node, 0) && is_leaf(node, 1);
}

static bool is_never_nan(const Node *node, int input) {
  const View *leaf = NULL;
  if (subtree(node, input, &leaf)) {
    return false;
  }
  const Buffer *buffer = leaf->buffer;
  return buffer->region == REGION_STATE ||
         (buffer->region == REGION_CONSTANTS && buffer->shape.rank == 0 && !isnan(*buffer->values));
}

static int binary_opcode(const Node *node, bool is_reversed) {
  switch (node->op) {
  case OP_SUBTRACT:
    return is_reversed ? CODE_SUBTRACT_FROM : OP_SUBTRACT;
  case OP_DIVIDE:
    return is_reversed ? CODE_DIVIDE_INTO : OP_DIVIDE;
  case OP_MAXIMUM:
    return !is_reversed && is_never_nan(node, 1) ? CODE_AT_LEAST : OP_MAXIMUM;
  case OP_MINIMUM:
    return !is_reversed && is_never_nan(node, 1) ? CODE_AT_MOST : OP_MINIMUM;
  default:
    return (int)node->op;
  }
}

static void compute_binary(Kernel *kernel, const Node *node) {
  if (is_plain_product(node)) {
    add_pair_step(kernel, CODE_PRODUCT, node);
    return;
  }
  for (int side = 1; side >= 0 && node->op == OP_ADD; side--) {
    if (is_plain_product(node->fused[side])) {
      compute_input(kernel, node, !side);
      add_pair_step(kernel, CODE_ADD_PRODUCT, node->fused[side]);
      return;
    }
  }
  bool is_reversed = is_leaf(node, 0) && !is_leaf(node, 1);
  Access other = operand(kernel, node, !is_reversed);
  compute_input(kernel, node, is_reversed);
  add_step(kernel, (TileStep){binary_opcode(node, is_reversed), other, .node = node,
                              .fault = operations[node->op].fault, .is_reversed = is_reversed});
}

static void compute_sum_along(Kernel *kernel, const Node *node) {
  add_pair_step(kernel, CODE_DOT_ALONG, node);
  TileStep *step = &kernel->steps[kernel->step_count - 1];
  step->a.is_scalar = step->a.step == 0;
  step->b.is_scalar = step->b.step == 0;
}

// Leaves a tree's value in the tile.
static void compute(Kernel *kernel, const Node *node) {
  const Operation *operation = &operations[node->op];
  TileStep step = {node->op, .node = node, .fault = operation->fault};
  bool is_by_element = kernel->assembler->target.way == ALONE && kernel->vector_axis == NO_AXIS;
  if (node->op == OP_COPY || node->op == OP_PUT) {
    compute_input(kernel, node, 0);
  } else if (is_by_element && sums_along(node)) {
    compute_sum_along(kernel, node);
  } else if (op_reduces(node->op)) {
    step.a = operand(kernel, node, 0);
    step.b = operation->inputs > 1 ? operand(kernel, node, 1) : (Access){0};
    add_step(kernel, step);
  } else if (operation->inputs == 2 && node->op != OP_TAKE) {
    compute_binary(kernel, node);
  } else {
    step.a = operation->inputs > 1 ? operand(kernel, node, 1) : (Access){0};
    step.b = operation->inputs > 2 ? operand(kernel, node, 2) : (Access){0};
    compute_input(kernel, node, 0);
    add_step(kernel, step);
  }
}

static bool is_float_state(const Buffer *buffer) {
  return buffer->region == REGION_STATE && buffer->type == TYPE_FLOAT;
}

static void store_result(Kernel *kernel) {
  const Node *root = kernel->root;
  bool is_checked = is_float_state(root->target.buffer);
  TileStep step = {is_checked ? CODE_KEEP : CODE_STORE, access_to(kernel, root, root->target),
                   .node = root, .fault = is_checked ? FAULT_NAN : FAULT_NONE};
  if (root->op == OP_PUT) {
    if (is_checked) {
      add_step(kernel, (TileStep){CODE_CLEAN, .node = root, .fault = FAULT_NAN});
    }
    step.opcode = OP_PUT;
    step.b = operand(kernel, root, 1);
  }
  add_step(kernel, step);
}

static bool reads_target(const Kernel *kernel, const Node *node, int input) {
  const View *leaf = NULL;
  return !subtree(node, input, &leaf) && views_equal(leaf, &kernel->root->target);
}

// The input of a product that is one number for the whole array, or -1.
static int rate_input(const Node *node) {
  for (int input = 0; input < 2 && node && node->op == OP_MULTIPLY; input++) {
    const View *leaf = NULL;
    if (!subtree(node, input, &leaf) && distinct_elements(leaf) == 1) {
      return input;
    }
  }
  return -1;
}

// Most rules end with `weights += rate * change`, and many have `trace = rate * trace + change`.
// Each takes one step after the change is computed. Returns false for any other tree.
static bool update_in_place(Kernel *kernel) {
  const Node *root = kernel->root;
  const View *leaf = NULL;
  const Node *sum = root->op == OP_COPY ? subtree(root, 0, &leaf) : root;
  bool has_vectors = kernel->assembler->target.way == IN_LANES || kernel->vector_axis != NO_AXIS;
  if (!sum || sum->op != OP_ADD || !is_float_state(root->target.buffer) || !has_vectors ||
      shape_count(root->shape) == 1) {
    return false;
  }
  for (int side = 0; side < 2; side++) {
    const Node *product = subtree(sum, side, &leaf);
    int rate = rate_input(product);
    if (rate < 0) {
      continue;
    }
    bool grows = reads_target(kernel, sum, !side);
    if (grows) {
      compute_input(kernel, product, !rate);
    } else if (reads_target(kernel, product, !rate)) {
      compute_input(kernel, sum, !side);
    } else {
      continue;
    }
    add_step(kernel,
             (TileStep){grows ? CODE_GROW : CODE_DECAY, access_to(kernel, root, root->target),
                        operand(kernel, product, rate), root, FAULT_NAN});
    return true;
  }
  return false;
}

// In lanes, the mask is the robots that took this arm. Alone, it is the part of a row's last vector
// that belongs to the array.
static void choose_mask(Kernel *kernel) {
  Assembler *assembler = kernel->assembler;
  const Node *root = kernel->root;
  const Buffer *buffer = root->target.buffer;
  int floats = assembler->target.vector_floats;
  int axis = kernel->vector_axis;
  Access *mask = &kernel->mask;
  *mask = (Access){true};
  if (assembler->target.way == IN_LANES) {
    mask->offset = (int32_t)lane_mask_offset(root->block->arm_depth);
    mask->strides[LANE_AXIS] = floats * (int)sizeof(float);
    const Block *owner = buffer->region == REGION_SCRATCH ? buffer->block->arm : NULL;
    kernel->stores_masked = root->op == OP_PUT || owner != root->block->arm;
    return;
  }
  int32_t size = axis == NO_AXIS ? floats : root->shape.sizes[axis];
  bool has_tail = size % floats != 0;
  mask->region = REGION_CONSTANTS;
  mask->offset = (int32_t)tail_mask(assembler, has_tail ? size : floats);
  if (has_tail) {
    mask->strides[axis] = floats * (int)sizeof(float);
    bool fills_rows = size == buffer->shape.sizes[buffer->inner_axis];
    kernel->stores_masked = !fills_rows || buffer->region == REGION_ACTION;
  }
}

// The nest of loops

static int32_t tile_count(int32_t vectors) {
  return (vectors + TILE_MAX - 1) / TILE_MAX;
}

// For one tile of `length` vectors. An operand that does not move along the axis is loaded once.
static double loads_of(const Access *access, int axis, double length) {
  if (!access->is_used) {
    return 0;
  }
  return access->strides[axis] != 0 || access->is_spill ? length : 1;
}

// For each vector. Long tiles share the price of an instruction.
static double cost_of_tiling(const Kernel *kernel, int axis) {
  double length = (double)kernel->counts[axis] / tile_count(kernel->counts[axis]);
  double cost = 0;
  for (const TileStep *step = kernel->steps; step < kernel->steps + kernel->step_count; step++) {
    double loads = loads_of(&step->a, axis, length) + loads_of(&step->b, axis, length);
    bool repeats = step->node && op_reduces(step->node->op) && step->opcode != CODE_STORE;
    cost += 8 + (repeats ? fmax(loads, 5) * node_length(step->node) : loads);
  }
  return cost / length;
}

static void choose_tile_axis(Kernel *kernel) {
  kernel->tile_axis = LANE_AXIS;
  for (int axis = LANE_AXIS - 1; axis >= 0; axis--) {
    if (kernel->counts[axis] > 1 &&
        cost_of_tiling(kernel, axis) < cost_of_tiling(kernel, kernel->tile_axis)) {
      kernel->tile_axis = axis;
    }
  }
}

static uint16_t cursor_for(Kernel *kernel, OpenLoop *loop, uint16_t parent, int32_t step) {
  for (size_t i = 0; i < loop->cursor_count; i++) {
    if (loop->cursors[i].parent == parent && loop->cursors[i].step == step) {
      return loop->cursors[i].base;
    }
  }
  assert(loop->cursor_count < STEPS_MAX);
  uint16_t base =
      (uint16_t)(REGION_COUNT + (loop - kernel->loops) * STEPS_MAX + (ptrdiff_t)loop->cursor_count);
  loop->cursors[loop->cursor_count++] = (Cursor){base, parent, step};
  return base;
}

static Operand resolve(Kernel *kernel, const Access *access, int length) {
  if (!access->is_used) {
    return (Operand){0};
  }
  kernel->assembler->tape.uses_vectors[access->region] |= !access->is_scalar;
  Operand operand = {access->offset, access->strides[kernel->tile_axis], access->region};
  if (access->is_spill) {
    operand.stride = kernel->assembler->target.vector_floats * (int)sizeof(float);
  }
  for (int axis = 0; axis < NEST_MAX; axis++) {
    operand.offset += kernel->index[axis] * access->strides[axis];
  }
  for (OpenLoop *loop = kernel->loops; loop < kernel->loops + kernel->loop_count; loop++) {
    int32_t step = loop->step * access->strides[loop->axis];
    operand.base = step != 0 ? cursor_for(kernel, loop, operand.base, step) : operand.base;
  }
  bool is_shared = operand.stride == 0 || length == 1;
  operand.mode = (access->is_scalar ? MODE_SCALAR : 0) | (is_shared ? MODE_SHARED : 0);
  return operand;
}

// The machine has handlers for one order of a product's factors, of which the first is not shared.
static void order_factors(Instruction *instruction, int opcode) {
  Instruction given = *instruction;
  bool swaps = given.a.mode > given.b.mode;
  bool has_one_scalar = (given.a.mode ^ given.b.mode) & MODE_SCALAR;
  if (opcode == CODE_DOT_ALONG && has_one_scalar) {
    swaps = given.a.mode & MODE_SCALAR; // it takes a scalar only as `b`
  }
  if (swaps) {
    instruction->a = given.b;
    instruction->b = given.a;
    instruction->steps[0] = given.steps[1];
    instruction->steps[1] = given.steps[0];
  }
  instruction->a.mode &= MODE_SCALAR;
}

static void write_step(Kernel *kernel, const TileStep *step, int length) {
  int opcode = step->opcode;
  const Node *node = step->node;
  Instruction instruction = {.a = resolve(kernel, &step->a, length),
                             .b = resolve(kernel, &step->b, length),
                             .steps = {step->a.step, step->b.step},
                             .length = (uint8_t)length,
                             .is_reversed = step->is_reversed};
  bool stores = opcode == CODE_STORE || opcode == CODE_KEEP || opcode == CODE_GROW ||
                opcode == CODE_DECAY || opcode == OP_PUT;
  bool is_masked = stores && node && kernel->stores_masked;
  if (stores) {
    instruction.a.mode = is_masked ? MODE_MASKED : instruction.a.mode & MODE_SCALAR;
  }
  if (is_masked || step->fault != FAULT_NONE) {
    instruction.mask = resolve(kernel, &kernel->mask, length);
  }
  if (step->fault != FAULT_NONE) {
    assert(node);
    instruction.divergence = divergence_code(node->line, node->attribute, step->fault);
  }
  if (node && (op_reduces(node->op) || node->op == OP_TAKE || node->op == OP_PUT)) {
    instruction.count = node_length(node);
  }
  if (opcode == CODE_PRODUCT || opcode == CODE_ADD_PRODUCT || opcode == OP_DOT ||
      opcode == CODE_DOT_ALONG) {
    order_factors(&instruction, opcode);
  }
  append_instruction(kernel->assembler, opcode, instruction);
}

static int32_t trips_along(const Kernel *kernel, int axis) {
  return axis == kernel->tile_axis ? tile_count(kernel->counts[axis]) : kernel->counts[axis];
}

// Writes the loops over this axis and those after it.
static void write_nest(Kernel *kernel, int axis, int length) {
  if (axis == NEST_MAX) {
    for (size_t i = 0; i < kernel->step_count; i++) {
      write_step(kernel, &kernel->steps[i], length);
    }
    return;
  }
  bool is_tiled = axis == kernel->tile_axis;
  int32_t count = kernel->counts[axis];
  int32_t step = (count + trips_along(kernel, axis) - 1) / trips_along(kernel, axis);
  double unrolled = (double)kernel->step_count;
  for (int inner = axis; inner < NEST_MAX; inner++) {
    unrolled *= trips_along(kernel, inner);
  }
  int32_t done = 0;
  if (count / step > 1 && unrolled > UNROLLED_MAX) {
    OpenLoop *loop = &kernel->loops[kernel->loop_count++];
    loop->axis = axis;
    loop->step = step;
    loop->cursor_count = 0;
    size_t opening = open_loop(kernel->assembler, count / step);
    kernel->index[axis] = 0;
    write_nest(kernel, axis + 1, is_tiled ? step : length);
    close_loop(kernel->assembler, opening, loop->cursors, loop->cursor_count);
    kernel->loop_count--;
    done = count / step * step;
  }
  for (; done < count; done += step) {
    kernel->index[axis] = done;
    int32_t vectors = count - done < step ? count - done : step;
    write_nest(kernel, axis + 1, is_tiled ? vectors : length);
  }
}

void assemble_tree_along(Assembler *assembler, const Node *root, int vector_axis) {
  Kernel kernel; // it is large, and mostly lists that start empty
  kernel.assembler = assembler;
  kernel.root = root;
  kernel.vector_axis = vector_axis;
  kernel.stores_masked = false;
  kernel.step_count = kernel.borrowed_count = kernel.loop_count = 0;
  int floats = assembler->target.vector_floats;
  for (int axis = 0; axis < LANE_AXIS; axis++) {
    int32_t size = axis < root->shape.rank ? root->shape.sizes[axis] : 1;
    kernel.counts[axis] = axis == vector_axis ? (size + floats - 1) / floats : size;
  }
  kernel.counts[LANE_AXIS] = assembler->target.way == IN_LANES ? AGENT_LANES / floats : 1;
  choose_mask(&kernel);
  if (!update_in_place(&kernel)) {
    compute(&kernel, root);
    store_result(&kernel);
  }
  choose_tile_axis(&kernel);
  write_nest(&kernel, 0, 1);
  for (size_t i = 0; i < kernel.borrowed_count; i++) {
    give_back_scratch(assembler, kernel.borrowed[i].offset, kernel.borrowed[i].size);
  }
}
