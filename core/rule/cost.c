#include "rule/cost.h"

// Only step.tick is known to rise by 1 in each tick. For any other integer, `n % period == k` may
// be true every time, so its period is capped. That bounds how far the estimate can be too low.
enum { ASSUMED_PERIOD_MAX = 64 };
static const double cycles_per_nanosecond = 3;

static bool read_constant(const Node *node, int input, int64_t *value) {
  const Buffer *buffer = node->inputs[input].buffer;
  if (node->fused[input] || buffer->region != REGION_CONSTANTS || buffer->shape.rank > 0) {
    return false;
  }
  *value = (int64_t)buffer->values[0];
  return true;
}

// The node that computes an input, if only one does.
static const Node *producer(const Node *node, int input, Op op) {
  const Buffer *buffer = node->inputs[input].buffer;
  bool has_one = buffer->region == REGION_SCRATCH && buffer->writes == 1;
  const Node *found = node->fused[input] ? node->fused[input] : has_one ? buffer->writer : NULL;
  return found && found->op == op ? found : NULL;
}

// A period of 1 if the test is of any other form. The phase is -1 if it is not known.
static struct Periodic period_of(const Node *test) {
  const Node *equal = producer(test, 0, OP_INT_EQUAL);
  const Node *remainder = equal ? producer(equal, 0, OP_INT_REMAINDER) : NULL;
  int64_t period = 0;
  int64_t phase = 0;
  if (!remainder || !read_constant(remainder, 1, &period) || !read_constant(equal, 1, &phase) ||
      period < 1) {
    return (struct Periodic){1};
  }
  const Node *sum = producer(remainder, 0, OP_INT_ADD);
  int64_t added = 0;
  const Node *counter = sum && read_constant(sum, 1, &added) ? sum : remainder;
  if (counter->inputs[0].buffer->region != REGION_TICK) {
    return (struct Periodic){period < ASSUMED_PERIOD_MAX ? period : ASSUMED_PERIOD_MAX, -1};
  }
  return (struct Periodic){period, ((phase - added) % period + period) % period};
}

static void add_routine(TickCost *cost, Target target, const Routine *routine) {
  const Block *arm = NULL; // the periodic one that the nodes are in
  double *total = &cost->nanoseconds;
  for (const Node *node = routine->head.next; node; node = node->next) {
    if (arm && node->op == OP_ELSE && node->block->parent == arm->parent) {
      arm = NULL;
      total = &cost->nanoseconds;
    }
    *total += node->block->repeats * tree_cycles(target, node) / cycles_per_nanosecond;
    if (arm || node->op != OP_IF || cost->periodic_count == PERIODIC_MAX) {
      continue;
    }
    struct Periodic periodic = period_of(node);
    if (periodic.period > 1) {
      arm = node->block;
      cost->periodic[cost->periodic_count] = periodic;
      total = &cost->periodic[cost->periodic_count++].nanoseconds;
    }
  }
}

TickCost tick_cost(Target target, const Code *code) {
  TickCost cost = {CALL_CYCLES / cycles_per_nanosecond};
  add_routine(&cost, target, &code->routines[ROUTINE_ACT]);
  add_routine(&cost, target, &code->routines[ROUTINE_LEARN]);
  return cost;
}

double start_cost(Target target, const Code *code) {
  double cycles = 0;
  for (const Node *node = code->routines[ROUTINE_START].head.next; node; node = node->next) {
    cycles += node->block->repeats * tree_cycles(target, node);
  }
  return cycles / cycles_per_nanosecond;
}

// Callers may scale the cost of one tick up, so it is never less than the average.
double cost_of_ticks(const TickCost *cost, int64_t first, int64_t count) {
  double total = cost->nanoseconds * (double)count;
  for (size_t i = 0; i < cost->periodic_count; i++) {
    struct Periodic work = cost->periodic[i];
    int64_t since_last = (first + work.period - 1 - work.phase) % work.period;
    int64_t times = work.phase < 0 ? 0 : (since_last + count) / work.period;
    total += work.nanoseconds * fmax((double)times, (double)count / (double)work.period);
  }
  return total;
}
