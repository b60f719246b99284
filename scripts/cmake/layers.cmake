if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(simd_levels baseline avx2 avx512)
else()
  set(simd_levels baseline)
endif()
set(simd_flags_avx2 -mavx2)
set(simd_flags_avx512 -mavx512f -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512)

# hebbd_layer(NAME [USES layer...] [PRIVATE library...])
#
# Makes the folder NAME a library. Its headers are included as "NAME/file.h", and only by the layers
# above it, so an include in the wrong direction does not compile. A file named *.simd.c is
# compiled once for each instruction set.
function(hebbd_layer name)
  cmake_parse_arguments(layer "" "" "USES;PRIVATE" ${ARGN})
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/${name})
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${folder} ${headers}/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cpp ${folder}/*.h)
  set(kernels ${sources})
  list(FILTER kernels INCLUDE REGEX "\\.simd\\.c$")
  list(FILTER sources EXCLUDE REGEX "\\.simd\\.c$")

  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} PUBLIC ${headers})
  target_link_libraries(${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE})

  if(kernels)
    foreach(level ${simd_levels})
      add_library(${name}_${level} OBJECT ${kernels})
      target_include_directories(${name}_${level} PRIVATE ${headers})
      target_link_libraries(${name}_${level} PRIVATE ${layer_USES})
      target_compile_definitions(${name}_${level} PRIVATE SIMD_LEVEL=${level})
      target_compile_options(${name}_${level} PRIVATE ${simd_flags_${level}})
      target_sources(${name} PRIVATE $<TARGET_OBJECTS:${name}_${level}>)
    endforeach()
  endif()
endfunction()

# Finds a system library, to be linked as PkgConfig::NAME.
function(hebbd_library name package)
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET GLOBAL ${package})
endfunction()
