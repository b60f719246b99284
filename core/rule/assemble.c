#include "rule/assembler.h"

#include <assert.h>

static Operand operand_at(Assembler *assembler, const View *view) {
  ptrdiff_t offset = view_offset(assembler->target, view);
  return (Operand){(int32_t)((ptrdiff_t)place_buffer(assembler, view->buffer) + offset),
                   .base = view->buffer->region};
}

static Operand lane_mask(int arm_depth) {
  return (Operand){(int32_t)lane_mask_offset(arm_depth), .base = REGION_SCRATCH};
}

static void jump_here_from(Assembler *assembler, size_t jumping) {
  assert(assembler->tape.instructions && jumping < assembler->tape.count);
  assembler->tape.instructions[jumping].jump = (int32_t)(assembler->tape.count - jumping);
}

// `open` is the instruction that jumps over the arm before this node. Returns the next such.
static size_t assemble_branch(Assembler *assembler, const Node *node, size_t open) {
  bool in_lanes = assembler->target.way == IN_LANES;
  int depth = node->block->arm_depth;
  assert(node->op == OP_END_IF || node->next); // every branch is closed
  if (node->op == OP_END_IF || (node->op == OP_ELSE && node->next->op == OP_END_IF)) {
    if (node->op == OP_END_IF) {
      jump_here_from(assembler, open);
    }
    return open;
  }
  Instruction instruction = {.b = lane_mask(depth - 1), .mask = lane_mask(depth)};
  if (node->op == OP_IF) {
    instruction.a = operand_at(assembler, &node->inputs[0]);
    return append_instruction(assembler, in_lanes ? CODE_IF_IN_LANES : OP_IF, instruction);
  }
  // Alone, the first arm jumps over the second. In lanes the second has a test of its own.
  instruction.a = instruction.mask;
  size_t second =
      append_instruction(assembler, in_lanes ? CODE_ELSE_IN_LANES : OP_ELSE, instruction);
  assembler->tape.instructions[open].jump = (int32_t)(second - open) + !in_lanes;
  return second;
}

static void assemble_draw(Assembler *assembler, const Node *node) {
  Way way = assembler->target.way;
  Operand generator = {(int32_t)assembler->assembly->generator_at[way], .base = REGION_STATE};
  append_instruction(assembler, way == ALONE ? OP_DRAW : CODE_DRAW_IN_LANES,
                     (Instruction){.a = operand_at(assembler, &node->target),
                                   .b = generator,
                                   .mask = lane_mask(node->block->arm_depth),
                                   .count = (int32_t)shape_count(node->shape)});
}

Tape assemble(Assembly *assembly, const Routine *routine, Way way) {
  Pool *pool = assembly->pool;
  Assembler assembler = {assembly, pool, {way, assembly->kernels->vector_floats}};
  assembler.to_free = NEW_ARRAY(pool, Buffer *, routine->length + 1);
  int deepest = 0;
  for (const Node *node = routine->head.next; node; node = node->next) {
    deepest = node->block->arm_depth > deepest ? node->block->arm_depth : deepest;
  }
  assembler.tape.scratch_size = way == IN_LANES ? lane_mask_offset(deepest + 1) : 0;

  size_t open[RULE_NESTING_MAX + 1] = {0}; // the branches and loops around here
  size_t depth = 0;
  for (const Node *node = routine->head.next; node; node = node->next) {
    pool->place = (Place){node->line, 1};
    if (node->op == OP_LOOP) {
      open[++depth] = open_loop(&assembler, node->block->trips);
    } else if (node->op == OP_END_LOOP) {
      close_loop(&assembler, open[depth--], NULL, 0);
    } else if (op_is_control(node->op)) {
      depth += node->op == OP_IF;
      open[depth] = assemble_branch(&assembler, node, open[depth]);
      depth -= node->op == OP_END_IF;
    } else if (node->op == OP_DRAW) {
      assemble_draw(&assembler, node);
    } else if (node->op == OP_GIVEN) {
      int32_t field = (int32_t)assembly->first_field + node->attribute - 1;
      append_instruction(&assembler, OP_GIVEN, (Instruction){.count = field});
    } else {
      assemble_tree_along(&assembler, node, choose_vector_axis(assembler.target, node));
    }
    assert(depth < RULE_NESTING_MAX);
    for (Buffer *done = assembler.to_free[node->position]; done; done = done->next_to_free) {
      give_back_scratch(&assembler, done->offsets[way], buffer_bytes(assembler.target, done));
    }
  }
  append_instruction(&assembler, CODE_END, (Instruction){0});
  assembler.tape.scratch_size += STATE_ALIGNMENT; // a vector may reach past an array's end
  return assembler.tape;
}
