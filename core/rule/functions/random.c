// The methods of trial.random.
#include "rule/functions/builtin.h"
#include "rule/translator.h"

// Uniform draws: as many as `size`, or else as the two parameters broadcast to.
static const Value *draw(Translator *t, const Value *size, const Value *a, const Value *b) {
  Shape shape = {0};
  if (!is_absent(size)) {
    shape = as_shape(t, size);
  }
  if (a && is_absent(size)) {
    shape = broadcast_shapes(t, shape_of(a), shape_of(b));
  } else if (a) {
    broadcast(t, a, shape);
    broadcast(t, b, shape);
  }
  check_shape(t, shape);
  Shape flat_shape = {shape.rank > 0, {(int32_t)shape_count(shape)}};
  if (shape_count(shape) == 0) {
    return array_on(t, constant_new(t, TYPE_FLOAT, shape));
  }
  const Value *list = array_on(t, buffer_new(t, REGION_SCRATCH, TYPE_FLOAT, flat_shape));
  emit(t, OP_DRAW)->target = list->view;
  t->now.last->shape = flat_shape;
  return reshape(t, list, shape);
}

static const Value *argument_or(const Call *call, size_t index, double otherwise) {
  const Value *given = call->arguments[index];
  return given ? as_numbers(call->t, given) : number(call->t, TYPE_FLOAT, otherwise);
}

static const Value *call_random(const Call *call) {
  return draw(call->t, call->arguments[0], NULL, NULL);
}

static const Value *call_standard_normal(const Call *call) {
  return apply(call->t, OP_NORMAL, call_random(call), NULL, NULL);
}

static const Value *call_uniform(const Call *call) {
  Translator *t = call->t;
  const Value *low = convert(t, argument_or(call, 0, 0), TYPE_FLOAT);
  const Value *high = argument_or(call, 1, 1);
  const Value *units = draw(t, call->arguments[2], low, high);
  return operate(t, OP_ADD, operate(t, OP_MULTIPLY, units, operate(t, OP_SUBTRACT, high, low)),
                 low);
}

static const Value *call_normal(const Call *call) {
  Translator *t = call->t;
  const Value *mean = argument_or(call, 0, 0);
  const Value *spread = argument_or(call, 1, 1);
  const Value *normals = apply(t, OP_NORMAL, draw(t, call->arguments[2], mean, spread), NULL, NULL);
  return operate(t, OP_ADD, operate(t, OP_MULTIPLY, normals, spread), mean);
}

static const Value *call_integers(const Call *call) {
  Translator *t = call->t;
  bool has_low = !is_absent(call->arguments[1]);
  const Value *low = convert(t, has_low ? call->arguments[0] : number(t, TYPE_INT, 0), TYPE_INT);
  const Value *high = convert(t, call->arguments[has_low], TYPE_INT);
  const Value *count = operate(t, OP_SUBTRACT, high, low);
  if (is_known(count) && rank_of(count) == 0 && known_number(count) <= 0) {
    refuse(
        t->pool,
        "integers draws from low up to but not including high, so high must be greater than low");
  }
  const Value *scaled = operate(t, OP_MULTIPLY, draw(t, call->arguments[2], low, high), count);
  return operate(t, OP_ADD, convert(t, scaled, TYPE_INT), low);
}

const Builtin random_builtins[] = {
    {{"random.random", "size=", "Uniform draws from 0 up to 1."}, call_random},
    {{"random.uniform", "low=, high=, size=", "Uniform draws from low up to high."}, call_uniform},
    {{"random.normal",
      "loc=, scale=, size=", "Normal draws with this mean and standard deviation."},
     call_normal},
    {{"random.standard_normal", "size=", "Normal draws with mean 0 and standard deviation 1."},
     call_standard_normal},
    {{"random.integers", "low, high=, size=", "Integers from low up to but not including high."},
     call_integers},
    {{0}},
};
