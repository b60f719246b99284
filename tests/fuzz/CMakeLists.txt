# libFuzzer targets. `run` builds them with coverage for a long run; in any other build by clang
# with sanitizers, they serve for the short one in tests/e2e/test_fuzz.py.
foreach(name http request map spec recording state class_list rule)
  add_executable(fuzz_${name} ${name}.c exercise.c)
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} api net rule_rig)
endforeach()
