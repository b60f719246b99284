if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF) # which also puts the standard in the commands that clang-tidy reads
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE HEBBD_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wno-missing-field-initializers
  $<$<C_COMPILER_ID:GNU>:-Wdouble-promotion>
  $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<BOOL:${HEBBD_WERROR}>:-Werror>)

# Assertions run in every test build. Benchmarks time the code as users get it, without them.
if(HEBBD_TESTS AND NOT HEBBD_BENCH)
  add_compile_options(-UNDEBUG)
endif()

# Newer libraries deprecate calls whose successors the older ones lack.
add_compile_options(-Wno-error=deprecated-declarations)

# Every machine must give the same bits, so nothing is fused or reordered. The other three flags
# let loops vectorise and change no result.
add_compile_options(-ffp-contract=off -fopenmp-simd -fno-math-errno -fno-trapping-math)

# gcc would jam the loop around a vector loop into it, and then leave both scalar.
add_compile_options($<$<C_COMPILER_ID:GNU>:-fno-loop-unroll-and-jam>)

if(HEBBD_SANITIZE)
  add_compile_definitions(HEBBD_SANITIZED)
  add_compile_options(-fsanitize=${HEBBD_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -O1 -g1 -Wno-pass-failed)
  add_link_options(-fsanitize=${HEBBD_SANITIZE})
endif()
