#include "base/simd.h"

#include <string.h>

Simd simd_best(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq")) {
    return SIMD_AVX512;
  }
  if (__builtin_cpu_supports("avx2")) {
    return SIMD_AVX2;
  }
#endif
  return SIMD_BASELINE;
}

const char *simd_word(Simd simd) {
  static const char *const words[] = {"baseline", "avx2", "avx512"};
  return words[simd];
}

bool simd_parse(const char *word, Simd *simd, Error *error) {
  for (Simd named = SIMD_BASELINE; named <= SIMD_AVX512; named++) {
    if (strcmp(word, simd_word(named)) != 0) {
      continue;
    }
    if (named > simd_best()) {
      return FAIL(error, ERROR_INVALID, "", "this processor has no %s", word);
    }
    *simd = named;
    return true;
  }
  return FAIL(error, ERROR_INVALID, "", "\"%s\" is not baseline, avx2 or avx512", word);
}
