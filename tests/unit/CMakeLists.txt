# hebbd_unit_test(NAME LIBRARY...) builds the Check suites in the folder NAME as one program.
function(hebbd_unit_test name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_executable(test_${name} ${sources} ${PROJECT_SOURCE_DIR}/tests/unit/main.c)
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
  target_link_libraries(test_${name} ${ARGN} PkgConfig::check)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

hebbd_library(check check)

# Each folder of tests says what it links in a tests.cmake of its own.
file(GLOB folders CONFIGURE_DEPENDS */tests.cmake)
foreach(folder ${folders})
  include(${folder})
endforeach()
