#include "rule/pool.h"

#include "rule/rule.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 32 << 10, ALIGNMENT = 16, FIRST_CAPACITY = 4 };

typedef struct PoolBlock {
  struct PoolBlock *next;
  _Alignas(ALIGNMENT) char bytes[];
} PoolBlock;

bool pool_try(Pool *pool, void (*work)(void *context), void *context, Error *error) {
  pool->error = error;
  if (setjmp(pool->escape) != 0) {
    return false;
  }
  work(context);
  return true;
}

void pool_clear(Pool *pool) {
  while (pool->blocks) {
    PoolBlock *block = pool->blocks;
    pool->blocks = block->next;
    free(block);
  }
  pool->left = pool->bytes = 0;
}

static void add_block(Pool *pool, size_t size) {
  if (size > RULE_COMPILE_MEMORY_MAX - pool->bytes) {
    refuse_past_limit(pool,
                      "compiling this rule needs more than %d MB; use fewer or smaller constant "
                      "arrays, and whole-array operations in place of loops",
                      RULE_COMPILE_MEMORY_MAX >> 20);
  }
  PoolBlock *block = malloc(sizeof *block + size);
  if (!block) {
    refuse_past_limit(pool, "out of memory");
  }
  block->next = pool->blocks;
  pool->blocks = block;
  pool->next = block->bytes;
  pool->left = size;
  pool->bytes += size;
}

void *pool_take(Pool *pool, size_t size) {
  size = (size / ALIGNMENT + 1) * ALIGNMENT;
  if (size > pool->left) {
    add_block(pool, size > BLOCK_SIZE ? size : BLOCK_SIZE);
  }
  void *bytes = pool->next;
  pool->next += size;
  pool->left -= size;
  return memset(bytes, 0, size);
}

// Capacities are powers of two, so the count alone says when an array is full.
void *pool_grow(Pool *pool, void *items, size_t count, size_t item_size) {
  if (count == 0) {
    return pool_take(pool, FIRST_CAPACITY * item_size);
  }
  if (count < FIRST_CAPACITY || (count & (count - 1)) != 0) {
    return items;
  }
  return memcpy(pool_take(pool, 2 * count * item_size), items, count * item_size);
}

char *pool_print(Pool *pool, const char *format, ...) {
  char text[sizeof pool->error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  size_t size = strlen(text) + 1;
  return memcpy(pool_take(pool, size), text, size);
}

__attribute__((format(printf, 4, 0))) static void
set_error(Error *error, Place place, ErrorKind kind, const char *format, va_list arguments) {
  char cause[sizeof error->message];
  vsnprintf(cause, sizeof cause, format, arguments);
  error_set(error, kind, "controller", "line %d, column %d: %s", place.line, place.column, cause);
  error->line = place.line;
  error->column = place.column;
}

void refuse(Pool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  set_error(pool->error, pool->place, ERROR_INVALID, format, arguments);
  va_end(arguments);
  longjmp(pool->escape, 1);
}

void refuse_past_limit(Pool *pool, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  set_error(pool->error, pool->place, ERROR_LIMIT, format, arguments);
  va_end(arguments);
  longjmp(pool->escape, 1);
}

const Error *pool_error(Pool *pool, const char *format, ...) {
  Error *error = NEW(pool, Error);
  va_list arguments;
  va_start(arguments, format);
  set_error(error, pool->place, ERROR_INVALID, format, arguments);
  va_end(arguments);
  return error;
}

void nesting_enter(Pool *pool) {
  if (++pool->nesting > RULE_NESTING_MAX) {
    refuse_past_limit(pool,
                      "expressions, blocks and calls are nested more than %d deep here; give a "
                      "part of this a name of its own",
                      RULE_NESTING_MAX);
  }
}

void nesting_leave(Pool *pool) {
  pool->nesting--;
}
