// Makes values, and checks that they are of the kind that is needed.
#include "rule/translator.h"

#include <assert.h>

void spend(Translator *t, double steps) {
  t->steps += steps;
  if (t->steps > RULE_COMPILE_STEPS_MAX) {
    refuse_past_limit(
        t->pool,
        "with its calls inlined and its loops unrolled, this rule has more than %d parts "
        "(expressions and statements); use whole-array operations in place of loops",
        RULE_COMPILE_STEPS_MAX);
  }
}

Value *value_new(Translator *t, ValueKind kind) {
  Value *value = NEW(t->pool, Value);
  value->kind = kind;
  return value;
}

const Value *unusable(Translator *t, const char *reason) {
  Value *value = value_new(t, VALUE_UNUSABLE);
  value->text = reason;
  return value;
}

const Value *tuple_like(Translator *t, const Value *model, const Value *const *items,
                        size_t count) {
  Value *tuple = value_new(t, VALUE_TUPLE);
  tuple->items = items;
  tuple->count = count;
  tuple->text = model->text;
  return tuple;
}

const Value *tuple_of(Translator *t, const Value *const *items, size_t count) {
  return tuple_like(t, &(Value){.text = "("}, items, count);
}

const Value *slice_of(Translator *t, const Value *start, const Value *stop, const Value *step) {
  const Value *given[] = {start, stop, step};
  const Value **items = NEW_ARRAY(t->pool, const Value *, 3);
  for (size_t i = 0; i < 3; i++) {
    items[i] = is_absent(given[i])
                   ? value_new(t, VALUE_NONE)
                   : parameter(t, TYPE_INT, as_fixed_integer(t, given[i], "a slice's bound"));
  }
  if (!is_absent(step) && known_number(step) == 0) {
    refuse(t->pool, "a slice's step cannot be 0");
  }
  Value *slice = value_new(t, VALUE_SLICE);
  slice->items = items;
  return slice;
}

const Value *range_of(Translator *t, const Value *start, const Value *stop, const Value *step,
                      Type widest) {
  const Value **items = NEW_ARRAY(t->pool, const Value *, 3);
  items[0] = is_absent(stop) ? number(t, TYPE_INT, 0) : start;
  items[1] = is_absent(stop) ? start : stop;
  items[2] = is_absent(step) ? number(t, TYPE_INT, 1) : step;
  double numbers[3];
  for (size_t i = 0; i < 3; i++) {
    numbers[i] = widest == TYPE_INT ? as_fixed_integer(t, items[i], "a range's bound")
                                    : as_fixed_number(t, items[i], "a range's bound");
  }
  if (numbers[2] == 0) {
    refuse(t->pool, "a range's step cannot be 0");
  }
  double count = ceil((numbers[1] - numbers[0]) / numbers[2]);
  if (!(count <= INT32_MAX)) {
    refuse(t->pool, "a range can have at most %d values; give it a larger step", INT32_MAX);
  }
  items[1] = number(t, TYPE_INT, fmax(count, 0));
  Value *range = value_new(t, VALUE_RANGE);
  range->items = items;
  return range;
}

const char *shape_text(Translator *t, Shape shape) {
  const char *sizes = "";
  for (int axis = 0; axis < shape.rank; axis++) {
    sizes = pool_print(t->pool, "%s%s%d", sizes, axis > 0 ? ", " : "", shape.sizes[axis]);
  }
  return pool_print(t->pool, "(%s%s)", sizes, shape.rank == 1 ? "," : "");
}

void check_shape(Translator *t, Shape shape) {
  if (shape.rank > RULE_RANK_MAX) {
    refuse_past_limit(t->pool, "an array can have at most %d axes; join two of them with reshape",
                      RULE_RANK_MAX);
  }
  double count = 1;
  for (int axis = 0; axis < shape.rank; axis++) {
    count *= fmax(shape.sizes[axis], 1);
  }
  if (count > RULE_ARRAY_MAX) {
    refuse_past_limit(t->pool, "an array can hold at most %d numbers, and this has the shape %s",
                      RULE_ARRAY_MAX, shape_text(t, shape));
  }
}

Buffer *buffer_new(Translator *t, Region region, Type type, Shape shape) {
  check_shape(t, shape);
  Buffer *buffer = NEW(t->pool, Buffer);
  *buffer = (Buffer){region, type, shape, t->now.block, .inner_axis = shape.rank - 1};
  return buffer;
}

Buffer *constant_new(Translator *t, Type type, Shape shape) {
  Buffer *constant = buffer_new(t, REGION_CONSTANTS, type, shape);
  spend(t, shape_count(shape) / 64);
  constant->values = NEW_ARRAY(t->pool, double, (size_t)shape_count(shape));
  constant->known = constant;
  return constant;
}

Value *array_on(Translator *t, Buffer *buffer) {
  Value *value = value_new(t, VALUE_NUMBERS);
  value->type = buffer->type;
  value->array = NEW(t->pool, Array);
  value->array->buffer = buffer;
  value->view = view_whole(buffer);
  return value;
}

const Value *with_view(Translator *t, const Value *value, View view) {
  Value *other = NEW(t->pool, Value);
  *other = *value;
  other->view = view;
  return other;
}

const Value *number(Translator *t, Type type, double value) {
  Buffer *constant = constant_new(t, type, (Shape){0});
  constant->values[0] = value;
  return array_on(t, constant);
}

const Value *parameter(Translator *t, Type type, double value) {
  const Value *result = number(t, type, value);
  result->array->is_from_params = true;
  return result;
}

const char *describe(Translator *t, const Value *value) {
  static const char *const types[] = {"a bool", "an integer", "a float"};
  static const char *const kinds[] = {[VALUE_SLICE] = "a slice",
                                      [VALUE_RANGE] = "a range",
                                      [VALUE_STRING] = "a string",
                                      [VALUE_FUNCTION] = "a function",
                                      [VALUE_NONE] = "None",
                                      [VALUE_ELLIPSIS] = "...",
                                      [VALUE_SELF] = "self",
                                      [VALUE_TRIAL] = "the trial",
                                      [VALUE_SEED] = "the seed",
                                      [VALUE_PARAMS] = "trial.params",
                                      [VALUE_STEP] = "the step",
                                      [VALUE_GENERATOR] = "the generator",
                                      [VALUE_UNUSABLE] = "a value that differs between branches"};
  switch (value->kind) {
  case VALUE_NUMBERS:
    if (rank_of(value) == 0) {
      return types[value->type];
    }
    return pool_print(t->pool, "%s array of shape %s", types[value->type],
                      shape_text(t, shape_of(value)));
  case VALUE_TUPLE:
    return pool_print(t->pool, "a %s of %zu", *value->text == '[' ? "list" : "tuple", value->count);
  case VALUE_PATH:
    return value->text;
  default:
    return kinds[value->kind];
  }
}

bool is_known(const Value *value) {
  return value->kind == VALUE_NUMBERS && value->array->buffer->known && !value->array->stale_since;
}

double known_number(const Value *value) {
  assert(is_known(value) && rank_of(value) == 0);
  const Buffer *known = value->array->buffer->known;
  return known->values[known->shape.rank == 0 ? 0 : view_locate(&value->view, NULL)];
}

const Value *as_numbers(Translator *t, const Value *value) {
  if (value->kind == VALUE_SEED) {
    return seed_value(t, NULL);
  }
  if (value->kind == VALUE_TUPLE && value->count == 0) {
    return array_on(t, constant_new(t, TYPE_FLOAT, (Shape){1, {0}}));
  }
  if (value->kind == VALUE_TUPLE || value->kind == VALUE_RANGE) {
    nesting_enter(t->pool);
    value = concatenate(t, value, 0, true);
    nesting_leave(t->pool);
  }
  if (value->kind != VALUE_NUMBERS) {
    bool is_callable = value->kind == VALUE_FUNCTION || value->kind == VALUE_PATH;
    refuse(t->pool, "a number or an array is needed here, but this is %s%s", describe(t, value),
           is_callable ? "; call it with ()" : "");
  }
  return value;
}

double as_fixed_number(Translator *t, const Value *value, const char *role) {
  if (value->kind != VALUE_NUMBERS || rank_of(value) > 0) {
    refuse(t->pool, "%s must be a number, but this is %s", role, describe(t, value));
  }
  if (!is_known(value)) {
    refuse(
        t->pool,
        "%s must be fixed before the robot runs, but this one depends on the data; compute it from "
        "parameters and sizes alone, or use np.where on the whole array",
        role);
  }
  return known_number(value);
}

int32_t as_fixed_integer(Translator *t, const Value *value, const char *role) {
  double fixed = as_fixed_number(t, value, role);
  if (value->type == TYPE_FLOAT) {
    refuse(t->pool, "%s must be an integer, but this is the float %g; use int() or //", role,
           fixed);
  }
  if (fabs(fixed) > INT32_MAX) {
    refuse_past_limit(t->pool, "%s cannot be as large as %.0f", role, fixed);
  }
  return (int32_t)fixed;
}

Shape as_shape(Translator *t, const Value *value) {
  const Value *const *sizes = value->kind == VALUE_TUPLE ? value->items : &value;
  size_t rank = value->kind == VALUE_TUPLE ? value->count : 1;
  Shape shape = {rank < AXES_MAX ? (int)rank : AXES_MAX};
  for (int axis = 0; axis < shape.rank; axis++) {
    shape.sizes[axis] = as_fixed_integer(t, sizes[axis], "a size");
    if (shape.sizes[axis] < 0) {
      refuse(t->pool, "a size cannot be negative, and this is %d", shape.sizes[axis]);
    }
  }
  check_shape(t, shape);
  return shape;
}

const Value *as_tuple(Translator *t, const Value *value) {
  if (value->kind == VALUE_TUPLE) {
    return value;
  }
  bool is_range = value->kind == VALUE_RANGE;
  if (!is_range && !is_array(value)) {
    refuse(t->pool, "a tuple, a range or an array is needed here, but this is %s",
           describe(t, value));
  }
  double count = is_range ? known_number(value->items[1]) : shape_of(value).sizes[0];
  spend(t, count);
  const Value **items = NEW_ARRAY(t->pool, const Value *, (size_t)count);
  for (int32_t i = 0; i < count; i++) {
    items[i] = is_range ? number(t, TYPE_INT,
                                 known_number(value->items[0]) + i * known_number(value->items[2]))
                        : subscript(t, value, number(t, TYPE_INT, i));
  }
  return tuple_of(t, items, (size_t)count);
}

const Value *as_condition(Translator *t, const Value *value) {
  if (value->kind == VALUE_NONE || value->kind == VALUE_TUPLE) {
    return number(t, TYPE_BOOL, value->count > 0);
  }
  value = as_numbers(t, value);
  if (shape_count(shape_of(value)) != 1) {
    refuse(t->pool,
           "a condition must be one value, but this is %s; use np.any or np.all, or use np.where, "
           "& and | to work on each element",
           describe(t, value));
  }
  return convert(t, reshape(t, value, (Shape){0}), TYPE_BOOL);
}
