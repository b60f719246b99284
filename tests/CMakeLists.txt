# Oracles and the golden hashes need only libc, so they build for any machine.
file(GLOB oracles CONFIGURE_DEPENDS oracle/*.cmake)
foreach(oracle ${oracles})
  include(${oracle})
endforeach()
add_subdirectory(golden)

if(NOT HEBBD_CORE_ONLY)
  add_subdirectory(wire)
  add_subdirectory(unit)
  add_subdirectory(faults)
  add_subdirectory(rule)
endif()

if(HEBBD_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL Clang AND NOT HEBBD_CORE_ONLY)
  add_subdirectory(fuzz)
endif()

if(HEBBD_BENCH)
  file(GLOB benchmarks CONFIGURE_DEPENDS bench/*/bench.cmake)
  foreach(benchmark ${benchmarks})
    include(${benchmark})
  endforeach()
endif()
