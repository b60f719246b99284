# The default track as C, for programs that have no JSON reader.
function(write_two_detours source)
  set(map ${PROJECT_SOURCE_DIR}/server/maps/two-detours.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${map})
  file(READ ${map} json)
  foreach(key walls crumbs autopilot gates start)
    string(JSON ${key}_count LENGTH "${json}" ${key})
    string(JSON value GET "${json}" ${key})
    string(REPLACE "[" "{" value "${value}")
    string(REPLACE "]" "}" value "${value}")
    string(REGEX REPLACE "\"([a-z]+)\" :" ".\\1 =" value "${value}")
    foreach(kind lap optimal detour)
      string(TOUPPER GATE_${kind} constant)
      string(REPLACE ".kind = \"${kind}\"" ".kind = ${constant}" value "${value}")
    endforeach()
    set(${key} "${value}")
  endforeach()
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "oracle/maze_track.h"
const MazeMap two_detours = {
    (Segment[])@walls@, (Vector[])@crumbs@, (Vector[])@autopilot@, (Gate[])@gates@,
    @walls_count@, @crumbs_count@, @autopilot_count@, @gates_count@, @start@};
]])
endfunction()

write_two_detours(${CMAKE_CURRENT_BINARY_DIR}/two_detours.c)
add_library(maze_track STATIC ${CMAKE_CURRENT_BINARY_DIR}/two_detours.c)
target_include_directories(maze_track PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(maze_track PUBLIC maze)

# At -O2, as anyone would build a program like it.
add_library(maze_oracle STATIC oracle/maze_world.c oracle/maze_network.c oracle/maze_robots.c
  oracle/maze_rig.c)
target_compile_options(maze_oracle PRIVATE -O2)
target_link_libraries(maze_oracle PUBLIC maze_track)
