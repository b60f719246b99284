# Each file migrations/N/NAME.sql is a step towards version N of the store. They run in the order of
# N and then of NAME, and the highest N is today's version. A released one is never edited.
file(GLOB scripts CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/migrations/*/*.sql)
list(SORT scripts COMPARE NATURAL)
set(rows "")
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET folder FILENAME version)
  hebbd_embed(store migration_${version}_${name} ${script})
  string(APPEND rows " X(${version}, migration_${version}_${name})")
endforeach()
file(CONFIGURE OUTPUT generated/migrations.h
  CONTENT "#define MIGRATIONS(X)${rows}\n#define STORE_VERSION ${version}\n")
target_include_directories(store PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
