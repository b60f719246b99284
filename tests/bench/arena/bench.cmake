enable_language(CXX)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_library(enki_library enki REQUIRED)

# Brian2 writes and compiles a program that runs one network for this many simulated seconds.
set(brian2_seconds 2000)
set(brian2 ${PROJECT_BINARY_DIR}/brian2)
set(brian2_script ${PROJECT_SOURCE_DIR}/tests/oracle/arena_brian2.py)
add_custom_command(
  OUTPUT ${brian2}/network/main
  COMMAND Python3::Interpreter -m venv ${brian2}/venv
  COMMAND ${brian2}/venv/bin/pip install --quiet brian2==2.9.0 "numpy<2.4"
  COMMAND ${brian2}/venv/bin/python ${brian2_script} build ${brian2}/network ${brian2_seconds}
  DEPENDS ${brian2_script}
  VERBATIM)

add_executable(bench_arena ${CMAKE_CURRENT_LIST_DIR}/main.c ${CMAKE_CURRENT_LIST_DIR}/enki.cpp
                           ${brian2}/network/main)
target_compile_definitions(bench_arena PRIVATE BRIAN2_FOLDER="${brian2}/network"
                                               BRIAN2_SECONDS=${brian2_seconds})
target_link_libraries(bench_arena arena_oracle ${enki_library})
