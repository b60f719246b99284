# Each file of specs/ is a built-in experiment.
file(GLOB specs CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/specs/*.json)
set(rows "")
foreach(spec ${specs})
  cmake_path(GET spec STEM name)
  string(MAKE_C_IDENTIFIER spec_${name} symbol)
  hebbd_embed(experiments ${symbol} ${spec})
  string(APPEND rows " X(\"${name}\", ${symbol})")
endforeach()
file(CONFIGURE OUTPUT generated/builtin_specs.h CONTENT "#define BUILTIN_SPECS(X)${rows}\n")
target_include_directories(experiments PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

hebbd_embed(experiments experiments_openrpc ${PROJECT_SOURCE_DIR}/proto/openrpc/experiments.json)
hebbd_embed(experiments report_html ${PROJECT_SOURCE_DIR}/web/src/report/report.html)
