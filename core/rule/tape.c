// Adds instructions to a tape, and finds room for their operands.
#include "rule/assembler.h"

#include <assert.h>
#include <string.h>

typedef struct TailMask {
  int32_t count;
  size_t offset;
  struct TailMask *next;
} TailMask;

// Returns the offset of zeroed room.
static size_t add_constant(Assembler *assembler, size_t size, size_t alignment) {
  Constants *constants = &assembler->assembly->constants;
  size_t offset = (constants->size + alignment - 1) / alignment * alignment;
  if (offset + size > constants->capacity) {
    constants->capacity = 2 * constants->capacity + size + 1024;
    char *bytes = pool_take(assembler->pool, constants->capacity);
    constants->bytes = constants->bytes ? memcpy(bytes, constants->bytes, constants->size) : bytes;
  }
  constants->size = offset + size;
  return offset;
}

static size_t place_constant(Assembler *assembler, Buffer *buffer) {
  Target alone = {ALONE, assembler->target.vector_floats};
  size_t offset = buffer->shape.rank == 0
                      ? add_constant(assembler, sizeof(float), sizeof(float))
                      : add_constant(assembler, buffer_bytes(alone, buffer), STATE_ALIGNMENT);
  View view = view_whole(buffer);
  const double *value = buffer->values;
  do {
    char *at = assembler->assembly->constants.bytes + offset + view_offset(alone, &view);
    if (buffer->type == TYPE_FLOAT) {
      memcpy(at, &(float){(float)*value++}, sizeof(float));
    } else {
      memcpy(at, &(int32_t){(int32_t)*value++}, sizeof(int32_t));
    }
  } while (shape_next(buffer->shape, view.starts));
  return offset;
}

size_t tail_mask(Assembler *assembler, int32_t count) {
  Constants *constants = &assembler->assembly->constants;
  const TailMask *known = constants->masks;
  for (int tried = 0; known && tried < FREE_BLOCKS_MAX; known = known->next, tried++) {
    if (known->count == count) {
      return known->offset;
    }
  }
  size_t size = (size_t)count * sizeof(int32_t);
  size_t offset = add_constant(assembler, state_aligned(size), STATE_ALIGNMENT);
  memset(constants->bytes + offset, 0xFF, size);
  TailMask *mask = NEW(assembler->pool, TailMask);
  *mask = (TailMask){count, offset, constants->masks};
  constants->masks = mask;
  return offset;
}

// The block that was freed last is the likeliest to be in the cache.
size_t take_scratch(Assembler *assembler, size_t size) {
  for (size_t i = assembler->free_count; i-- > 0;) {
    if (assembler->free_blocks[i].size == size) {
      size_t offset = assembler->free_blocks[i].offset;
      assembler->free_blocks[i] = assembler->free_blocks[--assembler->free_count];
      return offset;
    }
  }
  size_t offset = assembler->tape.scratch_size;
  assembler->tape.scratch_size += size;
  if (assembler->target.way == ALONE && assembler->tape.scratch_size > RULE_SCRATCH_MAX) {
    refuse_past_limit(assembler->pool,
                      "the arrays that are in use here take more than %d MB; make them smaller",
                      RULE_SCRATCH_MAX >> 20);
  }
  return offset;
}

void give_back_scratch(Assembler *assembler, size_t offset, size_t size) {
  size_t slot = assembler->free_count < FREE_BLOCKS_MAX ? assembler->free_count++ : 0;
  assembler->free_blocks[slot].offset = offset;
  assembler->free_blocks[slot].size = size;
}

size_t place_buffer(Assembler *assembler, Buffer *buffer) {
  Way way = buffer->region == REGION_CONSTANTS ? ALONE : assembler->target.way;
  if (buffer->is_placed[way]) {
    return buffer->offsets[way];
  }
  buffer->is_placed[way] = true;
  if (buffer->region == REGION_CONSTANTS) {
    buffer->offsets[way] = place_constant(assembler, buffer);
  } else if (buffer->region == REGION_SCRATCH) {
    buffer->offsets[way] = take_scratch(assembler, buffer_bytes(assembler->target, buffer));
    buffer->next_to_free = assembler->to_free[buffer->last_use];
    assembler->to_free[buffer->last_use] = buffer;
  }
  return buffer->offsets[way];
}

size_t append_instruction(Assembler *assembler, int opcode, Instruction instruction) {
  instruction.handler = assembler->assembly->kernels->handler_for(opcode, &instruction);
  APPEND(assembler->pool, assembler->tape.instructions, assembler->tape.count, instruction);
  return assembler->tape.count - 1;
}

size_t open_loop(Assembler *assembler, int32_t trips) {
  assert(assembler->open_loops < COUNTERS_MAX);
  return append_instruction(
      assembler, OP_LOOP,
      (Instruction){.count = trips, .counter = (uint16_t)assembler->open_loops++});
}

void close_loop(Assembler *assembler, size_t opening, const Cursor *cursors, size_t count) {
  size_t offset = add_constant(assembler, (count + 1) * sizeof *cursors, sizeof(int32_t));
  for (size_t i = 0; i < count; i++) {
    memcpy(assembler->assembly->constants.bytes + offset + i * sizeof *cursors, &cursors[i],
           sizeof *cursors);
  }
  Instruction *loop = &assembler->tape.instructions[opening];
  loop->a = (Operand){(int32_t)offset, .base = REGION_CONSTANTS};
  loop->cursor_count = (int32_t)count;
  loop->jump = (int32_t)(opening + 1) - (int32_t)assembler->tape.count;
  append_instruction(assembler, OP_END_LOOP, *loop);
  assembler->open_loops--;
}
