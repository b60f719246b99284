// Every operation that a rule is made of. A row gives the operation its type checks, its share of
// the bound on a tick's work, and its handler in the machine.
#pragma once

#include <stdbool.h>

// In the order in which they widen. A bool is held as the integer 0 or 1.
typedef enum { TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_OF_INPUTS } Type;

// Why an episode diverged. These numbers are saved in states.
typedef enum {
  FAULT_NONE,
  FAULT_NAN,
  FAULT_INTEGER,
  FAULT_INDEX,
  FAULT_ASSERTION,
  FAULT_ACTION,
  FAULT_COUNT,
} Fault;

// X(name, inputs, result, steps for each number, its form for integers, fault)
#define ELEMENTWISE_OPERATIONS(X)                                                                  \
  X(COPY, 1, TYPE_OF_INPUTS, 1, COPY, NONE)                                                        \
  X(ADD, 2, TYPE_FLOAT, 1, INT_ADD, NONE)                                                          \
  X(SUBTRACT, 2, TYPE_FLOAT, 1, INT_SUBTRACT, NONE)                                                \
  X(MULTIPLY, 2, TYPE_FLOAT, 1, INT_MULTIPLY, NONE)                                                \
  X(DIVIDE, 2, TYPE_FLOAT, 4, NONE, NONE)                                                          \
  X(QUOTIENT, 2, TYPE_FLOAT, 100, INT_QUOTIENT, NONE)                                              \
  X(REMAINDER, 2, TYPE_FLOAT, 100, INT_REMAINDER, NONE)                                            \
  X(POWER, 2, TYPE_FLOAT, 60, NONE, NONE)                                                          \
  X(MAXIMUM, 2, TYPE_FLOAT, 2, INT_MAXIMUM, NONE)                                                  \
  X(MINIMUM, 2, TYPE_FLOAT, 2, INT_MINIMUM, NONE)                                                  \
  X(ARCTAN2, 2, TYPE_FLOAT, 40, NONE, NONE)                                                        \
  X(LESS, 2, TYPE_BOOL, 1, INT_LESS, NONE)                                                         \
  X(LESS_EQUAL, 2, TYPE_BOOL, 1, INT_LESS_EQUAL, NONE)                                             \
  X(EQUAL, 2, TYPE_BOOL, 1, INT_EQUAL, NONE)                                                       \
  X(NOT_EQUAL, 2, TYPE_BOOL, 1, INT_NOT_EQUAL, NONE)                                               \
  X(NEGATE, 1, TYPE_FLOAT, 1, NONE, NONE)                                                          \
  X(ABS, 1, TYPE_FLOAT, 1, NONE, NONE)                                                             \
  X(SIGN, 1, TYPE_FLOAT, 3, NONE, NONE)                                                            \
  X(SQUARE, 1, TYPE_FLOAT, 1, NONE, NONE)                                                          \
  X(SQRT, 1, TYPE_FLOAT, 4, NONE, NONE)                                                            \
  X(EXP, 1, TYPE_FLOAT, 12, NONE, NONE)                                                            \
  X(EXPM1, 1, TYPE_FLOAT, 20, NONE, NONE)                                                          \
  X(LOG, 1, TYPE_FLOAT, 20, NONE, NONE)                                                            \
  X(LOG1P, 1, TYPE_FLOAT, 25, NONE, NONE)                                                          \
  X(TANH, 1, TYPE_FLOAT, 12, NONE, NONE)                                                           \
  X(SIN, 1, TYPE_FLOAT, 30, NONE, NONE)                                                            \
  X(COS, 1, TYPE_FLOAT, 30, NONE, NONE)                                                            \
  X(FLOOR, 1, TYPE_FLOAT, 4, COPY, NONE)                                                           \
  X(CEIL, 1, TYPE_FLOAT, 4, COPY, NONE)                                                            \
  X(ROUND, 1, TYPE_FLOAT, 4, COPY, NONE)                                                           \
  X(NORMAL, 1, TYPE_FLOAT, 40, NONE, NONE) /* turns a uniform draw into a normal one */            \
  X(TO_FLOAT, 1, TYPE_FLOAT, 1, NONE, NONE)                                                        \
  X(TO_INT, 1, TYPE_INT, 3, NONE, INTEGER)                                                         \
  X(INT_ADD, 2, TYPE_INT, 3, NONE, INTEGER)                                                        \
  X(INT_SUBTRACT, 2, TYPE_INT, 3, NONE, INTEGER)                                                   \
  X(INT_MULTIPLY, 2, TYPE_OF_INPUTS, 6, NONE, INTEGER)                                             \
  X(INT_QUOTIENT, 2, TYPE_INT, 20, NONE, INTEGER)                                                  \
  X(INT_REMAINDER, 2, TYPE_INT, 20, NONE, INTEGER)                                                 \
  X(INT_MAXIMUM, 2, TYPE_OF_INPUTS, 1, NONE, NONE)                                                 \
  X(INT_MINIMUM, 2, TYPE_OF_INPUTS, 1, NONE, NONE)                                                 \
  X(INT_LESS, 2, TYPE_BOOL, 1, NONE, NONE)                                                         \
  X(INT_LESS_EQUAL, 2, TYPE_BOOL, 1, NONE, NONE)                                                   \
  X(INT_EQUAL, 2, TYPE_BOOL, 1, NONE, NONE)                                                        \
  X(INT_NOT_EQUAL, 2, TYPE_BOOL, 1, NONE, NONE)                                                    \
  X(AND, 2, TYPE_OF_INPUTS, 1, AND, NONE)                                                          \
  X(OR, 2, TYPE_OF_INPUTS, 1, OR, NONE)                                                            \
  X(XOR, 2, TYPE_OF_INPUTS, 1, XOR, NONE)                                                          \
  X(SHIFT_LEFT, 2, TYPE_INT, 6, SHIFT_LEFT, INTEGER)                                               \
  X(SHIFT_RIGHT, 2, TYPE_INT, 6, SHIFT_RIGHT, INTEGER)                                             \
  X(INDEX, 2, TYPE_INT, 3, NONE, INDEX) /* checks an index against a length, and wraps it */       \
  X(REQUIRE, 1, TYPE_BOOL, 2, NONE, ASSERTION)                                                     \
  X(WHERE, 3, TYPE_OF_INPUTS, 2, NONE, NONE)

// These run along one more axis than their result has, which is the last of an input.
#define AXIS_OPERATIONS(X)                                                                         \
  X(DOT, 2, TYPE_FLOAT, 1, NONE, NONE)             /* sums products in order */                    \
  X(DOT_INTERLEAVED, 2, TYPE_FLOAT, 1, NONE, NONE) /* in PARTIAL_SUMS sums, added in halves */     \
  X(GREATEST, 1, TYPE_FLOAT, 2, INT_GREATEST, NONE)                                                \
  X(LEAST, 1, TYPE_FLOAT, 2, INT_LEAST, NONE)                                                      \
  X(ARGMAX, 1, TYPE_INT, 4, INT_ARGMAX, NONE)                                                      \
  X(ARGMIN, 1, TYPE_INT, 4, INT_ARGMIN, NONE)                                                      \
  X(INT_SUM, 1, TYPE_INT, 3, NONE, INTEGER)                                                        \
  X(INT_GREATEST, 1, TYPE_OF_INPUTS, 1, NONE, NONE)                                                \
  X(INT_LEAST, 1, TYPE_OF_INPUTS, 1, NONE, NONE)                                                   \
  X(INT_ARGMAX, 1, TYPE_INT, 4, NONE, NONE)                                                        \
  X(INT_ARGMIN, 1, TYPE_INT, 4, NONE, NONE)

#define OTHER_OPERATIONS(X)                                                                        \
  X(TAKE, 2, TYPE_OF_INPUTS, 16, NONE, NONE) /* an index, and an input with that axis last */      \
  X(PUT, 2, TYPE_OF_INPUTS, 16, NONE, NONE)  /* a value and an index; the target has that axis */  \
  X(DRAW, 0, TYPE_FLOAT, 16, NONE, NONE)     /* fills a list with uniform draws */                 \
  X(SNAPSHOT, 1, TYPE_OF_INPUTS, 1, NONE, NONE) /* a COPY of an attribute, usually removed */      \
  X(GIVEN, 0, TYPE_OF_INPUTS, 16, NONE, NONE)   /* a caller's value for an attribute, if any */    \
  X(IF, 1, TYPE_BOOL, 1, NONE, NONE)                                                               \
  X(ELSE, 0, TYPE_BOOL, 1, NONE, NONE)                                                             \
  X(END_IF, 0, TYPE_BOOL, 0, NONE, NONE)                                                           \
  X(LOOP, 0, TYPE_BOOL, 1, NONE, NONE)                                                             \
  X(END_LOOP, 0, TYPE_BOOL, 1, NONE, NONE)

#define OP_ENUMERATOR(name, ...) OP_##name,
typedef enum {
  OP_NONE,
  ELEMENTWISE_OPERATIONS(OP_ENUMERATOR) AXIS_OPERATIONS(OP_ENUMERATOR)
      OTHER_OPERATIONS(OP_ENUMERATOR) OP_COUNT
} Op;
#undef OP_ENUMERATOR

// The order of a sum is part of a rule's meaning, so it cannot follow the processor's width.
enum { PARTIAL_SUMS = 16 };

typedef struct {
  int inputs;
  Type result;
  int steps;
  Op on_integers;
  Fault fault;
} Operation;

extern const Operation operations[OP_COUNT];

static inline bool op_is_elementwise(Op op) {
  return op >= OP_COPY && op <= OP_WHERE;
}

static inline bool op_reduces(Op op) {
  return op >= OP_DOT && op <= OP_INT_ARGMIN;
}

static inline bool op_is_control(Op op) {
  return op >= OP_IF;
}
