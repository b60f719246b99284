// The memory of one parse or compilation, and its errors.
//
// Everything is freed at once, so nothing in the compiler frees or cleans up. That lets an error
// leave by longjmp from any depth, as in Lua, and keeps the checks to one line each.
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stddef.h>

// Both count from 1. A column counts characters, not bytes.
typedef struct {
  int line, column;
} Place;

typedef struct {
  struct PoolBlock *blocks;
  char *next;
  size_t left, bytes;
  Place place; // what is being read or translated, and so where an error is
  int nesting;
  Error *error;
  jmp_buf escape;
} Pool;

// Runs `work`, and returns false if it called `refuse`.
bool pool_try(Pool *pool, void (*work)(void *context), void *context, Error *error);
void pool_clear(Pool *pool);

// Zeroed.
__attribute__((returns_nonnull)) void *pool_take(Pool *pool, size_t size);
#define NEW(pool, Type) ((Type *)pool_take(pool, sizeof(Type)))
#define NEW_ARRAY(pool, Type, count) ((Type *)pool_take(pool, (count) * sizeof(Type)))

// Makes room for one more in an array that only this has grown, and returns the array.
__attribute__((returns_nonnull)) void *pool_grow(Pool *pool, void *items, size_t count,
                                                 size_t item_size);
// NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers
#define APPEND(pool, items, count, ...)                                                            \
  do {                                                                                             \
    __typeof__(*(items)) appended = __VA_ARGS__;                                                   \
    (items) = pool_grow(pool, items, count, sizeof appended);                                      \
    (items)[(count)++] = appended;                                                                 \
  } while (0)
// NOLINTEND(bugprone-sizeof-expression)

__attribute__((format(printf, 2, 3))) char *pool_print(Pool *pool, const char *format, ...);

// Each ends the work with an error at `pool->place`. A message gives the cause, and then the
// nearest thing that would work.
__attribute__((format(printf, 2, 3))) _Noreturn void refuse(Pool *pool, const char *format, ...);
__attribute__((format(printf, 2, 3))) _Noreturn void refuse_past_limit(Pool *pool,
                                                                       const char *format, ...);
// The error that `refuse` would give, without ending the work.
__attribute__((format(printf, 2, 3))) const Error *pool_error(Pool *pool, const char *format, ...);

// Every recursion passes through these, which bounds the stack.
void nesting_enter(Pool *pool);
void nesting_leave(Pool *pool);
