// What a rule is translated into: a list of operations on whole arrays, with every shape fixed and
// every call inlined.
#pragma once

#include "rule/operations.h"
#include "rule/pool.h"
#include "rule/rule.h"

// A product of matrices runs along one more axis than its result has.
enum { AXES_MAX = RULE_RANK_MAX + 1, NO_AXIS = -1 };

typedef struct {
  int rank;
  int32_t sizes[AXES_MAX];
} Shape;

double shape_count(Shape shape);
bool shapes_equal(Shape a, Shape b);
// Moves to the next element in row-major order. Returns false after the last.
bool shape_next(Shape shape, int32_t *index);

// A routine's outermost block, an arm of an `if`, or the body of a loop.
typedef struct Block {
  struct Block *parent;
  const struct Block *arm; // the innermost arm, which may be this block; NULL outside all
  int arm_depth;
  int32_t trips;   // 0 unless it is a loop
  double repeats;  // the most times that it runs in one call
  int first, last; // of a loop: the positions of its LOOP and END_LOOP
} Block;

typedef enum {
  REGION_SCRATCH,
  REGION_STATE,
  REGION_CONSTANTS,
  // What the world gives, and the action that it takes.
  REGION_OBSERVATION,
  REGION_NEXT_OBSERVATION,
  REGION_ACTION,
  REGION_SIGNALS,
  REGION_REWARD,
  REGION_TICK,
  REGION_FLAGS, // `terminated` and `training`, or in __init__ the two halves of the seed
  REGION_COUNT,
} Region;

// Robots run one at a time, or side by side in lanes. Each way has its own layout in memory.
typedef enum { ALONE, IN_LANES, WAYS } Way;

typedef struct Buffer {
  Region region;
  Type type;
  Shape shape;
  const Block *block;   // where it was made
  double *values;       // of a constant, in row-major order
  bool is_read;         // of a constant: whether its values are in use, and so may not change
  struct Buffer *known; // a constant with the contents that it has now; of rank 0 if all are equal

  // Found by optimise.c.
  int reads, writes, last_use, last_write;
  struct Node *writer;
  struct Buffer *same_as;
  const Block *overwritten_in;

  // Chosen by plan.c and assemble.c.
  int inner_axis; // the one whose elements are next to each other when a robot runs alone
  size_t offsets[WAYS];
  bool has_layout, is_placed[WAYS];
  struct Buffer *next_to_free;
} Buffer;

// Some of a buffer's elements, as an array. Element i is at the buffer's index `starts`, moved for
// each axis a of the view by i[a] * steps[a] along the buffer's axis axes[a]. A step of 0 repeats.
typedef struct {
  Buffer *buffer;
  Shape shape;
  int32_t starts[AXES_MAX], steps[AXES_MAX];
  int8_t axes[AXES_MAX];
} View;

View view_whole(Buffer *buffer);
bool views_equal(const View *a, const View *b);
bool view_is_whole(const View *view);
// Adds an axis that repeats.
View view_insert_axis(View view, int axis, int32_t size);
// Keeps only one index of an axis, and drops the axis.
View view_at(View view, int axis, int32_t index);
View view_slice(View view, int axis, int32_t first, int32_t count, int32_t step);
View view_move_axis(View view, int from, int to);
// By NumPy's rule. The shapes must allow it.
View view_broadcast(View view, Shape shape);
// The place of an element in the buffer's row-major order.
size_t view_locate(const View *view, const int32_t *index);

enum { INPUTS_MAX = 3, TREE_SIZE_MAX = 32 };

typedef struct Node {
  Op op;
  Shape shape; // of its result, and of each input but for the extra axis that some have
  View target, inputs[INPUTS_MAX];
  Block *block; // that it is in; for IF, ELSE and LOOP, the one that it opens
  int line;
  int attribute; // that it writes, from 1; or else 0
  struct Node *next;

  // Found by optimise.c. A node that computes an input in place has left the list.
  struct Node *fused[INPUTS_MAX];
  int position, size;
  bool is_removed;
} Node;

// The length of the extra axis.
int32_t node_length(const Node *node);

// A divergence is a line, an attribute and a Fault, packed in one integer. If a call has several,
// the least is kept, so that the one reported does not depend on how the code was optimised.
static inline int32_t divergence_code(int line, int attribute, Fault fault) {
  return line << 10 | attribute << 3 | (int32_t)fault;
}

static inline int divergence_line(int32_t code) {
  return code >> 10;
}

static inline int divergence_attribute(int32_t code) {
  return code >> 3 & 127;
}

static inline Fault divergence_fault(int32_t code) {
  return (Fault)(code & 7);
}

typedef enum { ROUTINE_START, ROUTINE_ACT, ROUTINE_LEARN, ROUTINES } RoutineKind;

typedef struct {
  Node head; // not an operation: the first is head.next
  Place place;
  size_t length; // in nodes, once it is optimised
} Routine;

typedef struct {
  const char *name;
  Buffer *buffer;
} StateArray;

typedef struct {
  Routine routines[ROUTINES];
  StateArray *attributes;
  size_t attribute_count;
  const Error *start_fault; // for the Agent; see refuse_widened
} Code;

// A seed reaches __init__ as two integers of this many bits.
enum { SEED_HALF_BITS = 24 };

// Fills `code`, which points into the pool.
bool translate(Pool *pool, const Rule *rule, const Agent *agent, Code *code, Error *error);
// Works out a node whose inputs are all constants. Returns false if a result would be a fault.
bool fold(const Node *node, double *values);
// Removes copies and dead code, and fuses each chain of operations into one tree.
void optimise(Pool *pool, Routine *routine);
// The steps of a routine's worst case. `worst` is set to the line with the largest share.
double routine_work(const Routine *routine, int *worst);
