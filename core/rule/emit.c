// Writes operations down as nodes, or works them out at once if their inputs are known.
#include "rule/translator.h"

#include <assert.h>

// A constant that would take more steps than this is left for the machine to work out.
enum { FOLD_MAX = 1 << 16 };

Node *emit(Translator *t, Op op) {
  spend(t, 1);
  Node *node = NEW(t->pool, Node);
  node->op = op;
  node->block = t->now.block;
  node->line = t->pool->place.line;
  node->next = t->now.last->next;
  t->now.last = t->now.last->next = node;
  return node;
}

static View view_of_contents(const Value *value) {
  View view = value->view;
  Buffer *known = view.buffer->known;
  if (!known) {
    return view;
  }
  known->is_read = true;
  view.buffer = known;
  return known->shape.rank == 0 ? (View){known, view.shape} : view;
}

View read_view(Translator *t, const Value *value) {
  if (value->array->stale_since) {
    refuse(t->pool,
           "in NumPy this array could share its numbers with one that line %d changes in place; "
           "take a .copy() where it got its value",
           value->array->stale_since);
  }
  return view_of_contents(value);
}

Shape broadcast_shapes(Translator *t, Shape a, Shape b) {
  Shape shape = a.rank > b.rank ? a : b;
  for (int back = 1; back <= a.rank && back <= b.rank; back++) {
    int32_t of_a = a.sizes[a.rank - back];
    int32_t of_b = b.sizes[b.rank - back];
    if (of_a != of_b && of_a != 1 && of_b != 1) {
      refuse(t->pool,
             "the shapes %s and %s do not broadcast together; counted from the right, each pair of "
             "sizes must be equal, or one of them must be 1; x[:, None] adds an axis of size 1",
             shape_text(t, a), shape_text(t, b));
    }
    shape.sizes[shape.rank - back] = of_a == 1 ? of_b : of_a;
  }
  return shape;
}

const Value *broadcast(Translator *t, const Value *value, Shape shape) {
  View view = value->view;
  while (view.shape.rank > shape.rank && view.shape.sizes[0] == 1) {
    view = view_at(view, 0, 0);
  }
  bool fits = view.shape.rank <= shape.rank;
  for (int back = 1; fits && back <= view.shape.rank; back++) {
    int32_t size = view.shape.sizes[view.shape.rank - back];
    fits = size == 1 || size == shape.sizes[shape.rank - back];
  }
  if (!fits) {
    refuse(t->pool, "%s does not fit into the shape %s; check the order of the axes, or use .T",
           describe(t, value), shape_text(t, shape));
  }
  return with_view(t, value, view_broadcast(view, shape));
}

// The machine's integers are 32 bits, though constants may be larger while they are worked out.
static void check_constant(Translator *t, const Buffer *buffer) {
  if (buffer->region != REGION_CONSTANTS || buffer->type != TYPE_INT) {
    return;
  }
  size_t count = (size_t)shape_count(buffer->shape);
  spend(t, (double)count / 256);
  for (size_t i = 0; i < count; i++) {
    if (buffer->values[i] < INT32_MIN || buffer->values[i] > INT32_MAX) {
      refuse(t->pool, "%.0f does not fit in a 32-bit integer; write it as a float",
             buffer->values[i]);
    }
  }
}

static void emit_like(Translator *t, const Node *model) {
  Node *node = emit(t, model->op);
  node->shape = model->shape;
  node->target = model->target;
  node->attribute = model->attribute;
  for (int i = 0; i < INPUTS_MAX && model->inputs[i].buffer; i++) {
    node->inputs[i] = model->inputs[i];
    check_constant(t, node->inputs[i].buffer);
  }
}

// The node's result as a constant, or NULL if it is not known.
static Buffer *try_to_fold(Translator *t, Node node, Type type) {
  bool is_uniform = op_is_elementwise(node.op);
  for (int i = 0; i < INPUTS_MAX && node.inputs[i].buffer; i++) {
    const Buffer *buffer = node.inputs[i].buffer;
    if (buffer->region != REGION_CONSTANTS) {
      return NULL;
    }
    is_uniform = is_uniform && buffer->shape.rank == 0;
  }
  if (is_uniform) {
    node.shape = node.inputs[0].shape = node.inputs[1].shape = node.inputs[2].shape = (Shape){0};
  }
  double steps = shape_count(node.shape) * (op_reduces(node.op) ? node_length(&node) : 1);
  if (steps > FOLD_MAX) {
    return NULL;
  }
  spend(t, steps / 16);
  Buffer *constant = constant_new(t, type, node.shape);
  if (fold(&node, constant->values)) {
    return constant;
  }
  const Buffer *size = node.op == OP_INDEX ? node.inputs[1].buffer : NULL;
  if (size) {
    refuse(t->pool, "an index is out of range for an axis of size %.0f", size->values[0]);
  }
  refuse(t->pool,
         "this operation on integers always overflows or divides by zero; use floats here");
}

static Node node_of(Translator *t, Op op, const Value *const *inputs, int count) {
  Node node = {op, shape_of(inputs[0])};
  for (int i = 0; i < count; i++) {
    node.inputs[i] = read_view(t, inputs[i]);
  }
  node.shape.rank -= op_reduces(op);
  if (op_is_elementwise(op)) {
    for (int i = 1; i < count; i++) {
      node.shape = broadcast_shapes(t, node.shape, node.inputs[i].shape);
    }
    for (int i = 0; i < count; i++) {
      node.inputs[i] = view_broadcast(node.inputs[i], node.shape);
    }
  }
  return node;
}

// Whether NumPy may give bools: the operation keeps them, and each input may be one.
static bool may_give_bools(Op op, const Value *const *inputs, int count) {
  Op on_integers = operations[op].on_integers == OP_NONE ? op : operations[op].on_integers;
  bool keeps_bools = operations[on_integers].result == TYPE_OF_INPUTS;
  // The first input of TAKE is the index.
  for (int i = op == OP_TAKE; i < count; i++) {
    keeps_bools = keeps_bools && may_be_bool(inputs[i]);
  }
  return keeps_bools;
}

const Value *apply(Translator *t, Op op, const Value *a, const Value *b, const Value *c) {
  const Value *inputs[INPUTS_MAX] = {a, b, c};
  int count = 1;
  while (count < INPUTS_MAX && inputs[count]) {
    count++;
  }
  assert(count == operations[op].inputs);
  Node node = node_of(t, op, inputs, count);
  Type type = operations[op].result;
  if (type == TYPE_OF_INPUTS) {
    type = inputs[count - 1]->type;
  }
  if (shape_count(node.shape) == 0) {
    return array_on(t, constant_new(t, type, node.shape));
  }
  Buffer *known = try_to_fold(t, node, type);
  bool is_constant = known && node.shape.rank == 0;
  Value *result =
      array_on(t, is_constant ? known : buffer_new(t, REGION_SCRATCH, type, node.shape));
  for (int i = 0; i < count; i++) {
    result->array->is_from_params |= inputs[i]->array->is_from_params;
  }
  result->array->is_widened = type != TYPE_BOOL && may_give_bools(op, inputs, count);
  if (is_constant) {
    return result;
  }
  // A known array still gets a buffer that is filled, in case it is written to later. If it is not,
  // the optimiser removes this copy.
  if (known) {
    result->array->buffer->known = known;
    node = (Node){OP_COPY, node.shape, .inputs = {view_of_contents(result)}};
  }
  node.target = result->view;
  emit_like(t, &node);
  return result;
}

const Value *copy_of(Translator *t, const Value *value) {
  return apply(t, OP_COPY, value, NULL, NULL);
}

const Value *full(Translator *t, Type type, Shape shape, double value) {
  return copy_of(t, broadcast(t, number(t, type, value), shape));
}

// Keeps track of a known array's contents through a write.
static void update_known(Translator *t, const View *target, const View *source) {
  Buffer *buffer = target->buffer;
  Buffer *known = buffer->known;
  if (!known) {
    return;
  }
  size_t count = (size_t)shape_count(buffer->shape);
  bool is_certain = buffer->block == t->now.block;
  if (!is_certain || source->buffer->region != REGION_CONSTANTS || count > FOLD_MAX) {
    buffer->known = NULL;
    t->now.forgotten_count += !is_certain;
    return;
  }
  if (known->is_read || known->shape.rank == 0) {
    buffer->known = constant_new(t, buffer->type, buffer->shape);
    for (size_t i = 0; i < count; i++) {
      buffer->known->values[i] = known->values[known->shape.rank == 0 ? 0 : i];
    }
  }
  spend(t, shape_count(target->shape) / 16);
  int32_t index[AXES_MAX] = {0};
  do {
    buffer->known->values[view_locate(target, index)] =
        source->buffer->values[view_locate(source, index)];
  } while (shape_next(target->shape, index));
}

static int attribute_number(const Value *target) {
  return target->array->attribute ? target->array->attribute->number : 0;
}

void store(Translator *t, const Value *target, const Value *source) {
  if (shape_count(shape_of(target)) == 0) {
    return;
  }
  View from = view_of_contents(broadcast(t, source, shape_of(target)));
  emit_like(
      t, &(Node){OP_COPY, from.shape, target->view, {from}, .attribute = attribute_number(target)});
  update_known(t, &target->view, &from);
  target->array->is_from_params |= source->array->is_from_params;
}

// A part that was taken by a computed index is a copy. This writes it back to its source.
static void put_back(Translator *t, Array *array) {
  for (; array->source; array = array->source->array) {
    const Value *source = array->source;
    View part = view_whole(array->buffer);
    View index = view_broadcast(view_of_contents(array->index), part.shape);
    emit_like(t, &(Node){OP_PUT,
                         part.shape,
                         source->view,
                         {part, index},
                         .attribute = attribute_number(source)});
    update_known(t, &source->view, &part);
  }
}

static void check_writable(Translator *t, const Value *target) {
  for (int axis = 0; axis < rank_of(target); axis++) {
    if (target->view.steps[axis] == 0 && shape_of(target).sizes[axis] > 1) {
      refuse(t->pool, "a broadcast array cannot be written to; take a .copy() of it");
    }
  }
}

void write_in_place(Translator *t, const Value *target, const Value *source) {
  if (source->type > target->type && target->type != TYPE_BOOL) {
    refuse(t->pool, "this array holds integers, so NumPy would drop the fractions of these floats; "
                    "make it an array of floats, or convert them with int() or .astype(int)");
  }
  source = convert(t, source, target->type);
  read_view(t, source);
  broadcast(t, source, shape_of(target));
  if (shape_count(shape_of(target)) == 0) {
    return;
  }
  check_writable(t, target);
  if (may_alias(t, source, target)) {
    source = copy_of(t, source); // the two may overlap
  }
  note_write(t, target);
  store(t, target, source);
  put_back(t, target->array);
}
