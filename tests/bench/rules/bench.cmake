find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(jax ${PROJECT_BINARY_DIR}/jax)
add_custom_command(
  OUTPUT ${jax}/installed
  COMMAND Python3::Interpreter -m venv ${jax}
  COMMAND ${jax}/bin/pip install --quiet jax==0.10.2
  COMMAND ${CMAKE_COMMAND} -E touch ${jax}/installed
  VERBATIM)

add_executable(bench_rules ${CMAKE_CURRENT_LIST_DIR}/main.c ${jax}/installed)
target_compile_definitions(bench_rules PRIVATE
                           JAX_PEER="${jax}/bin/python ${CMAKE_CURRENT_LIST_DIR}/jax_peer.py")
target_link_libraries(bench_rules rule_rig worlds maze_track)
foreach(level ${simd_levels})
  add_library(by_hand_${level} OBJECT ${CMAKE_CURRENT_LIST_DIR}/by_hand.simd.c)
  target_compile_definitions(by_hand_${level} PRIVATE SIMD_LEVEL=${level})
  target_compile_options(by_hand_${level} PRIVATE ${simd_flags_${level}} -Wno-psabi)
  target_link_libraries(by_hand_${level} PRIVATE rule)
  target_link_libraries(bench_rules by_hand_${level})
endforeach()
