#include "experiments/catalogue_folder.h"

#include "codec/identifier.h"
#include "experiments/entry.h"
#include "experiments/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

static int is_id(const struct dirent *entry) {
  uint64_t id = 0;
  return hex_read(entry->d_name, &id);
}

bool catalogue_visit_folders(const char *catalogue_folder,
                             bool (*visit)(void *context, const char *name, Error *error),
                             void *context, Error *error) {
  struct dirent **names = NULL;
  int count = scandir(catalogue_folder, &names, is_id, alphasort);
  bool visited = count >= 0 || errno == ENOENT || fail_on_file(error, "read", catalogue_folder);
  for (int i = 0; i < count; i++) {
    visited = visited && visit(context, names[i]->d_name, error);
    free(names[i]);
  }
  free((void *)names);
  return visited;
}

// The experiment may be running. A file that describes others is copied before them, since they
// then hold at least as much as it says.
static bool copy_experiment(void *context, const char *name, Error *error) {
  static const char *const files[] = {ENTRY_FILE, CANCELLED_FILE,  SUMMARY_FILE, REPORT_FILE,
                                      SPEC_FILE,  CHECKPOINT_FILE, ROWS_FILE,    PAIRED_ROWS_FILE};
  const Path *catalogues = context;
  Path from = path_in(catalogues[0].text, name);
  Path to = path_in(catalogues[1].text, name);
  if (!folder_make(to.text, 0777, error)) {
    return false;
  }
  for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
    if (!file_copy(path_in(from.text, files[i]).text, path_in(to.text, files[i]).text, error)) {
      return false;
    }
  }
  bool deleted_meanwhile = !file_exists(from.text, ENTRY_FILE);
  return !deleted_meanwhile || entry_remove(to.text, error);
}

bool catalogue_back_up(const char *data_folder, const char *copy_folder, Error *error) {
  Path catalogues[] = {path_in(data_folder, CATALOGUE_FOLDER),
                       path_in(copy_folder, CATALOGUE_FOLDER)};
  return catalogue_visit_folders(catalogues[0].text, copy_experiment, catalogues, error);
}
