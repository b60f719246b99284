// Python's operators, with NumPy's rules for types.
#include "rule/translator.h"

// Whole powers up to this are multiplied out.
enum { SMALL_POWER_MAX = 64 };

const Value *convert(Translator *t, const Value *value, Type type) {
  value = as_numbers(t, value);
  if (value->type == type) {
    return value;
  }
  if (type == TYPE_BOOL) {
    return operate(t, OP_NOT_EQUAL, value, number(t, TYPE_INT, 0));
  }
  if (value->type == TYPE_BOOL && type == TYPE_INT) {
    Value same_bits = *value;
    same_bits.type = TYPE_INT;
    return copy_of(t, &same_bits);
  }
  return apply(t, type == TYPE_INT ? OP_TO_INT : OP_TO_FLOAT, value, NULL, NULL);
}

const Value *cast(Translator *t, const Value *value, Type type) {
  value = convert(t, value, type);
  if (value->array->is_widened) {
    value = copy_of(t, value);
    value->array->is_widened = false;
  }
  return value;
}

// Converts an operand to the type of the others. NumPy would not, if they turn out to be bools too.
static const Value *promote(Translator *t, const Value *value, Type type) {
  const Value *result = convert(t, value, type);
  result->array->is_widened = type != TYPE_BOOL && may_be_bool(value);
  return result;
}

void refuse_widened(Translator *t, const char *what) {
  if (!t->now.code.start_fault) {
    t->now.code.start_fault = pool_error(
        t->pool,
        "%s means one thing for bools and another for numbers, and this value can be either; give "
        "the variable only bools, as in False or np.zeros(n, bool), or convert it with 1 * x",
        what);
  }
}

// The machine has no integer form of these operations, so they are built from others. Returns NULL
// for the rest.
static const Value *unary_on_integers(Translator *t, Op op, const Value *a) {
  switch (op) {
  case OP_NEGATE:
    if (a->type == TYPE_BOOL) {
      refuse(t->pool, "NumPy cannot negate a bool; use not or ~, or convert it with 1 * x");
    }
    return operate(t, OP_SUBTRACT, number(t, TYPE_INT, 0), a);
  case OP_ABS:
    return a->type == TYPE_BOOL ? copy_of(t, a)
                                : operate(t, OP_MAXIMUM, operate(t, OP_NEGATE, a, NULL), a);
  case OP_SIGN:
    return operate(t, OP_MINIMUM, operate(t, OP_MAXIMUM, a, number(t, TYPE_INT, -1)),
                   number(t, TYPE_INT, 1));
  case OP_SQUARE:
    return operate(t, OP_MULTIPLY, convert(t, a, TYPE_INT), a);
  default:
    return NULL;
  }
}

static const Value *small_power(Translator *t, const Value *base, int exponent) {
  if (exponent < 0) {
    const Value *inverse = small_power(t, convert(t, base, TYPE_FLOAT), -exponent);
    return operate(t, OP_DIVIDE, number(t, TYPE_FLOAT, 1), inverse);
  }
  if (exponent <= 1) {
    return exponent == 1 ? copy_of(t, base) : full(t, base->type, shape_of(base), 1);
  }
  const Value *even = operate(t, OP_SQUARE, small_power(t, base, exponent / 2), NULL);
  return exponent % 2 == 1 ? operate(t, OP_MULTIPLY, even, base) : even;
}

static const Value *power(Translator *t, const Value *base, const Value *exponent) {
  Type type = wider(TYPE_INT, wider(base->type, exponent->type));
  double fixed = is_known(exponent) && rank_of(exponent) == 0 ? known_number(exponent) : HUGE_VAL;
  if (fixed == 0.5 || (fixed == floor(fixed) && fabs(fixed) <= SMALL_POWER_MAX)) {
    const Value *result = fixed == 0.5 ? operate(t, OP_SQRT, base, NULL)
                                       : small_power(t, convert(t, base, type), (int)fixed);
    result->array->is_from_params |= exponent->array->is_from_params;
    return result;
  }
  const Value *result =
      apply(t, OP_POWER, convert(t, base, TYPE_FLOAT), convert(t, exponent, TYPE_FLOAT), NULL);
  if (type == TYPE_FLOAT) {
    return result;
  }
  if (!is_known(result)) {
    refuse(t->pool, "an integer can only be raised to a fixed power; make one of the two a float, "
                    "or use 1 << n");
  }
  const Value *whole = convert(t, result, TYPE_INT);
  const Value *is_exact = reduce(t, OP_LEAST, flatten(t, operate(t, OP_EQUAL, whole, result)));
  return is_known(is_exact) && known_number(is_exact) != 0 ? whole : result;
}

const Value *operate(Translator *t, Op op, const Value *a, const Value *b) {
  a = as_numbers(t, a);
  b = b ? as_numbers(t, b) : NULL;
  if (op == OP_POWER) {
    return power(t, a, b);
  }
  Type type = b ? wider(a->type, b->type) : a->type;
  const Value *result = type != TYPE_FLOAT && !b ? unary_on_integers(t, op, a) : NULL;
  if (result) {
    return result;
  }
  Op on_integers = operations[op].on_integers;
  if (type == TYPE_FLOAT && on_integers == op) {
    refuse(t->pool, "& | ^ ~ << and >> need bools or integers, but one side is a float; if you are "
                    "joining comparisons, put brackets round each, as in (a > 0) & (b > 0)");
  }
  if (type == TYPE_BOOL && (op == OP_ADD || op == OP_SUBTRACT)) {
    refuse(t->pool, "Python and NumPy disagree on + and - between two bools; use | or ^, or "
                    "convert one with 1 * x");
  }
  if (op == OP_ADD && b && may_be_bool(a) && may_be_bool(b)) {
    refuse_widened(t, "+");
  }
  if (type == TYPE_FLOAT || on_integers == OP_NONE) {
    type = TYPE_FLOAT;
  } else {
    op = on_integers;
  }
  a = promote(t, a, type);
  return apply(t, op, a, b ? promote(t, b, type) : NULL, NULL);
}

const Value *unary_operator(Translator *t, const char *symbol, const Value *a) {
  if (is_word(symbol, "not")) {
    return operate(t, OP_XOR, as_condition(t, a), number(t, TYPE_BOOL, 1));
  }
  if (a->kind == VALUE_TUPLE) {
    refuse(t->pool, "%s does not work on %s; make it an array with np.array", symbol,
           describe(t, a));
  }
  a = as_numbers(t, a);
  if (!is_word(symbol, "~")) {
    return operate(t, is_word(symbol, "-") ? OP_NEGATE : OP_COPY, a, NULL);
  }
  if (a->type == TYPE_BOOL && rank_of(a) == 0) {
    refuse(t->pool, "Python and NumPy disagree on ~ for a single bool; use not");
  }
  if (a->array->is_widened) {
    refuse_widened(t, "~");
  }
  return operate(t, OP_XOR, a, number(t, a->type, a->type == TYPE_BOOL ? 1 : -1));
}

// (a + b) * repeats
static const Value *join_tuples(Translator *t, const Value *a, const Value *b, int32_t repeats) {
  size_t each = a->count + b->count;
  spend(t, (double)each * repeats);
  size_t count = each * (size_t)repeats;
  const Value **items = NEW_ARRAY(t->pool, const Value *, count);
  for (size_t i = 0; i < count; i++) {
    size_t place = i % each;
    items[i] = place < a->count ? a->items[place] : b->items[place - a->count];
  }
  return tuple_like(t, a, items, count);
}

static const Value *compare_tuples(Translator *t, const Value *a, const Value *b) {
  const Value *are_equal = number(t, TYPE_BOOL, a->count == b->count && *a->text == *b->text);
  for (size_t i = 0; i < a->count && i < b->count; i++) {
    const Value *item = operate(t, OP_EQUAL, a->items[i], b->items[i]);
    are_equal = operate(t, OP_AND, are_equal, as_condition(t, item));
  }
  return are_equal;
}

// An operator on tuples, strings or the seed, which Python handles without NumPy. Returns NULL for
// other values.
static const Value *python_operator(Translator *t, const char *symbol, const Value *a,
                                    const Value *b) {
  bool are_tuples = a->kind == VALUE_TUPLE && b->kind == VALUE_TUPLE;
  bool are_strings = a->kind == VALUE_STRING && b->kind == VALUE_STRING;
  if ((are_tuples || are_strings) && (is_word(symbol, "==") || is_word(symbol, "!="))) {
    const Value *are_equal =
        are_tuples ? compare_tuples(t, a, b) : parameter(t, TYPE_BOOL, is_word(a->text, b->text));
    return *symbol == '=' ? are_equal : unary_operator(t, "not", are_equal);
  }
  if (are_tuples && is_word(symbol, "+")) {
    return join_tuples(t, a, b, 1);
  }
  if (a->kind == VALUE_SEED && is_word(symbol, "%")) {
    return seed_value(t, b);
  }
  if (a->kind == VALUE_RANGE || b->kind == VALUE_RANGE) {
    refuse(t->pool, "%s does not work on a range; use np.arange", symbol);
  }
  if (a->kind != VALUE_TUPLE && b->kind != VALUE_TUPLE) {
    return NULL;
  }
  const Value *tuple = a->kind == VALUE_TUPLE ? a : b;
  if (are_tuples || !is_word(symbol, "*")) {
    refuse(t->pool, "%s does not work on %s; make it an array with np.array", symbol,
           describe(t, tuple));
  }
  int32_t repeats = as_fixed_integer(t, tuple == a ? b : a, "the number of times to repeat a list");
  return join_tuples(t, tuple, tuple_of(t, NULL, 0), repeats > 0 ? repeats : 0);
}

const Value *binary_operator(Translator *t, const char *symbol, const Value *a, const Value *b) {
  static const struct {
    const char *symbol;
    Op op;
    bool swaps;
  } operators[] = {
      {"*", OP_MULTIPLY}, {"+", OP_ADD},         {"-", OP_SUBTRACT},
      {"/", OP_DIVIDE},   {"//", OP_QUOTIENT},   {"%", OP_REMAINDER},
      {"**", OP_POWER},   {"&", OP_AND},         {"|", OP_OR},
      {"^", OP_XOR},      {"<<", OP_SHIFT_LEFT}, {">>", OP_SHIFT_RIGHT},
      {"<", OP_LESS},     {">", OP_LESS, true},  {"<=", OP_LESS_EQUAL},
      {"==", OP_EQUAL},   {"!=", OP_NOT_EQUAL},  {">=", OP_LESS_EQUAL, true},
  };
  if (is_word(symbol, "is") || is_word(symbol, "is not")) {
    if (a->kind != VALUE_NONE && b->kind != VALUE_NONE) {
      refuse(t->pool, "'is' can only compare with None; use ==");
    }
    return number(t, TYPE_BOOL, (a->kind == b->kind) == is_word(symbol, "is"));
  }
  const Value *result = is_array(a) || is_array(b) ? NULL : python_operator(t, symbol, a, b);
  for (size_t i = 0; !result && i < sizeof operators / sizeof *operators; i++) {
    if (is_word(symbol, operators[i].symbol)) {
      result = operate(t, operators[i].op, operators[i].swaps ? b : a, operators[i].swaps ? a : b);
    }
  }
  return result ? result : matrix_product(t, a, b);
}

const Value *where(Translator *t, const Value *condition, const Value *a, const Value *b) {
  condition = convert(t, condition, TYPE_BOOL);
  a = as_numbers(t, a);
  b = as_numbers(t, b);
  Type type = wider(a->type, b->type);
  a = promote(t, a, type);
  return apply(t, OP_WHERE, condition, a, promote(t, b, type));
}

static Shape without_last(Shape shape) {
  shape.rank--;
  return shape;
}

// Sums products along the last axis, of two arrays with one shape. A sum in order is one long chain
// of additions, so it is only fast where many run side by side. The choice depends on nothing but
// the shape, since it changes the last bits.
static const Value *dot(Translator *t, const Value *a, const Value *b) {
  int32_t length = shape_of(a).sizes[rank_of(a) - 1];
  Shape shape = without_last(shape_of(a));
  if (length == 0) {
    return full(t, TYPE_FLOAT, shape, 0);
  }
  bool is_long = length >= 256 || length >= 8 * shape_count(shape);
  return apply(t, is_long ? OP_DOT_INTERLEAVED : OP_DOT, a, b, NULL);
}

const Value *reduce(Translator *t, Op op, const Value *a) {
  bool is_empty = shape_of(a).sizes[rank_of(a) - 1] == 0;
  if (op == OP_ADD && a->type == TYPE_FLOAT) {
    return dot(t, a, broadcast(t, number(t, TYPE_FLOAT, 1), shape_of(a)));
  }
  bool is_any_or_all = a->type == TYPE_BOOL && (op == OP_GREATEST || op == OP_LEAST);
  if (is_empty && (op == OP_ADD || is_any_or_all)) {
    return full(t, is_any_or_all ? TYPE_BOOL : TYPE_INT, without_last(shape_of(a)), op == OP_LEAST);
  }
  if (is_empty) {
    refuse(t->pool, "an empty array has no greatest or least value; test its len() first");
  }
  if (a->type != TYPE_FLOAT) {
    op = op == OP_ADD ? OP_INT_SUM : operations[op].on_integers;
  }
  return apply(t, op, a, NULL, NULL);
}

const Value *matrix_product(Translator *t, const Value *a, const Value *b) {
  a = as_numbers(t, a);
  b = as_numbers(t, b);
  if (rank_of(a) == 0 || rank_of(b) == 0) {
    refuse(t->pool, "@ needs two arrays, and one of these is a single number; use *");
  }
  int summed = rank_of(b) > 1 ? rank_of(b) - 2 : 0;
  if (shape_of(a).sizes[rank_of(a) - 1] != shape_of(b).sizes[summed]) {
    refuse(t->pool,
           "the shapes %s and %s cannot be multiplied as matrices, since %d is not %d; swap them, "
           "or use .T",
           shape_text(t, shape_of(a)), shape_text(t, shape_of(b)),
           shape_of(a).sizes[rank_of(a) - 1], shape_of(b).sizes[summed]);
  }
  Type type = wider(a->type, b->type);
  if (type != TYPE_BOOL && may_be_bool(a) && may_be_bool(b)) {
    refuse_widened(t, "@");
  }
  a = convert(t, a, type);
  b = convert(t, b, type);
  // Both become (..., rows, columns, summed), without the axis that a vector lacks.
  View left = a->view;
  View right = view_move_axis(b->view, summed, rank_of(b) - 1);
  if (rank_of(a) > 1 && rank_of(b) > 1) {
    left = view_insert_axis(left, rank_of(a) - 1, 1);
    right = view_insert_axis(right, rank_of(b) - 2, 1);
  }
  Shape shape = broadcast_shapes(t, left.shape, right.shape);
  a = with_view(t, a, view_broadcast(left, shape));
  b = with_view(t, b, view_broadcast(right, shape));
  if (type == TYPE_FLOAT) {
    return dot(t, a, b);
  }
  return reduce(t, type == TYPE_BOOL ? OP_GREATEST : OP_ADD, operate(t, OP_MULTIPLY, a, b));
}
