// Constants are worked out in doubles, as Python does, so that sizes come out the same. Functions
// that libm may round differently on another machine use the machine's own floats.
#include "rule/code.h"
#include "rule/vector_maths.h"

#include <assert.h>

const float exp_limits[2] = {-87.3f, 89};
const float tanh_limits[2] = {9.02f, 1};

static double in_floats(Op op, double a, double b) {
  Floats x = splat((float)a);
  switch (op) {
  case OP_POWER:
    return (double)vector_power(x, splat((float)b))[0];
  case OP_ARCTAN2:
    return (double)vector_arctan2(x, splat((float)b))[0];
  case OP_EXP:
    return (double)vector_exp(x)[0];
  case OP_EXPM1:
    return (double)vector_expm1(x)[0];
  case OP_LOG:
    return (double)vector_log(x)[0];
  case OP_LOG1P:
    return (double)vector_log1p(x)[0];
  case OP_TANH:
    return (double)vector_tanh(x)[0];
  default:
    assert(op == OP_SIN || op == OP_COS);
    return (double)vector_sine(x, op == OP_COS)[0];
  }
}

static double power_of(double base, double exponent) {
  if (exponent != floor(exponent) || fabs(exponent) > INT32_MAX) {
    return in_floats(OP_POWER, base, exponent);
  }
  double result = 1;
  for (uint32_t bits = (uint32_t)fabs(exponent); bits != 0; bits >>= 1) {
    result *= bits & 1 ? base : 1;
    base *= base;
  }
  return exponent < 0 ? 1 / result : result;
}

static double remainder_of(double a, double b) {
  double rest = fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// An integer that is a fault comes out as NaN.
static double fold_one(Op op, double a, double b, double c) {
  switch (op) {
  case OP_COPY:
  case OP_TO_FLOAT:
    return a;
  case OP_ADD:
  case OP_INT_ADD:
    return a + b;
  case OP_SUBTRACT:
  case OP_INT_SUBTRACT:
    return a - b;
  case OP_MULTIPLY:
  case OP_INT_MULTIPLY:
    return a * b;
  case OP_DIVIDE:
    return a / b;
  case OP_QUOTIENT:
  case OP_INT_QUOTIENT:
    return b == 0 ? a / b : rint((a - remainder_of(a, b)) / b);
  case OP_REMAINDER:
  case OP_INT_REMAINDER:
    return remainder_of(a, b);
  case OP_POWER:
    return power_of(a, b);
  case OP_MAXIMUM:
  case OP_INT_MAXIMUM:
    return b > a || isnan(b) ? b : a;
  case OP_MINIMUM:
  case OP_INT_MINIMUM:
    return b < a || isnan(b) ? b : a;
  case OP_LESS:
  case OP_INT_LESS:
    return a < b;
  case OP_LESS_EQUAL:
  case OP_INT_LESS_EQUAL:
    return a <= b;
  case OP_EQUAL:
  case OP_INT_EQUAL:
    return a == b;
  case OP_NOT_EQUAL:
  case OP_INT_NOT_EQUAL:
    return a != b;
  case OP_NEGATE:
    return -a;
  case OP_ABS:
    return fabs(a);
  case OP_SIGN:
    return isnan(a) ? a : (a > 0) - (a < 0);
  case OP_SQUARE:
    return a * a;
  case OP_SQRT:
    return sqrt(a);
  case OP_FLOOR:
    return floor(a);
  case OP_CEIL:
    return ceil(a);
  case OP_ROUND:
    return rint(a);
  case OP_TO_INT:
    return trunc(a);
  case OP_AND:
    return (double)((int64_t)a & (int64_t)b);
  case OP_OR:
    return (double)((int64_t)a | (int64_t)b);
  case OP_XOR:
    return (double)((int64_t)a ^ (int64_t)b);
  case OP_SHIFT_LEFT:
    return b < 0 ? (double)NAN : a * power_of(2, fmin(b, 64));
  case OP_SHIFT_RIGHT:
    return b < 0 ? (double)NAN : floor(a / power_of(2, fmin(b, 64)));
  case OP_INDEX:
    return a < -b || a >= b ? (double)NAN : remainder_of(a, b);
  case OP_WHERE:
    return a != 0 ? b : c;
  default:
    return in_floats(op, a, b);
  }
}

static double input_at(const Node *node, int input, const int32_t *index) {
  if (input >= operations[node->op].inputs) {
    return 0;
  }
  const View *view = &node->inputs[input];
  return view->buffer->values[view_locate(view, index)];
}

static double fold_axis(const Node *node, int32_t *index) {
  Op op = node->op;
  bool is_dot = op == OP_DOT || op == OP_DOT_INTERLEAVED;
  bool gives_index =
      op == OP_ARGMAX || op == OP_ARGMIN || op == OP_INT_ARGMAX || op == OP_INT_ARGMIN;
  bool wants_least = op == OP_LEAST || op == OP_INT_LEAST || op == OP_ARGMIN || op == OP_INT_ARGMIN;
  Op step = wants_least ? OP_MINIMUM : OP_MAXIMUM;
  step = is_dot || op == OP_INT_SUM ? OP_ADD : step;
  double result = 0;
  int32_t best = 0;
  for (int32_t k = 0; k < node_length(node); k++) {
    index[node->shape.rank] = k;
    double value = input_at(node, 0, index) * (is_dot ? input_at(node, 1, index) : 1);
    double next = k == 0 ? value : fold_one(step, result, value, 0);
    best = next != result && !isnan(result) ? k : best;
    result = next;
  }
  return gives_index ? best : result;
}

bool fold(const Node *node, double *values) {
  Type type = operations[node->op].result;
  bool is_integer = type == TYPE_INT || node->op == OP_INT_MULTIPLY;
  int32_t index[AXES_MAX] = {0};
  do {
    double value = 0;
    if (op_reduces(node->op)) {
      value = fold_axis(node, index);
    } else if (node->op == OP_TAKE) {
      index[node->shape.rank] = (int32_t)input_at(node, 0, index);
      value = input_at(node, 1, index);
    } else {
      value = fold_one(node->op, input_at(node, 0, index), input_at(node, 1, index),
                       input_at(node, 2, index));
    }
    if (is_integer && !(fabs(value) <= 0x1p53)) {
      return false;
    }
    *values++ = is_integer ? value + 0.0 : value; // an integer has no -0
  } while (shape_next(node->shape, index));
  return true;
}
