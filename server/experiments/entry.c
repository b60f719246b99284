#include "experiments/entry.h"

#include "codec/identifier.h"
#include "experiments/catalogue.h"
#include "experiments/output.h"
#include "maps/text.h"
#include "json/reader.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const state_words[] = {"running", "finished", "cancelled", "failed"};

static void write_members(JsonWriter *writer, const Entry *entry) {
  json_string(json_at(writer, "name"), *entry->name ? entry->name : NULL);
  json_string(json_at(writer, "world"), entry->world);
  json_integer(json_at(writer, "seed"), (int64_t)entry->seed);
  json_string(json_at(writer, "state"), state_words[entry->state]);
  json_integer(json_at(writer, "done"), entry->progress.done);
  json_integer(json_at(writer, "total"), entry->progress.total);
  json_float(json_at(writer, "progress"), (float)entry->progress.fraction);
}

static int64_t file_size(const char *folder, const char *name) {
  Path path = path_in(folder, name);
  struct stat status;
  return stat(path.text, &status) == 0 ? status.st_size : 0;
}

int64_t entry_bytes_beside_rows(const char *folder) {
  return file_size(folder, SPEC_FILE) + file_size(folder, CHECKPOINT_FILE) +
         file_size(folder, REPORT_FILE) + file_size(folder, SUMMARY_FILE);
}

void experiment_write_status(JsonWriter *writer, const Experiment *experiment) {
  const Entry *entry = &experiment->entry;
  json_string(json_at(writer, "experiment"), hex_of((uint64_t)experiment->id).text);
  write_members(writer, entry);
  json_string(json_at(writer, "error"),
              entry->state == EXPERIMENT_FAILED ? experiment->error.message : NULL);
}

bool entry_write(const Entry *entry, const char *folder, Error *error) {
  Entry kept = *entry;
  kept.state = kept.state == EXPERIMENT_FAILED ? EXPERIMENT_RUNNING : kept.state;
  JsonWriter writer = {0};
  json_open_object(&writer);
  json_string(json_at(&writer, "owner"), hex_of((uint64_t)entry->owner).text);
  write_members(&writer, &kept);
  json_close_object(&writer);
  return file_replace_json(folder, ENTRY_FILE, &writer, error);
}

static int64_t read_count(const cJSON *object, const char *key) {
  return (int64_t)fmin(fmax(json_number(object, key, 0), 0), 0x1p53);
}

static bool read_members(Entry *entry, const cJSON *object) {
  const char *owner = json_text(object, "owner"), *name = json_text(object, "name");
  const char *world = json_text(object, "world"), *state = json_text(object, "state");
  uint64_t id = 0;
  if (!owner || !world || !state || !hex_read(owner, &id)) {
    return false;
  }
  *entry = (Entry){(int64_t)id, .seed = (uint64_t)read_count(object, "seed"),
                   .progress = {read_count(object, "done"), read_count(object, "total"),
                                fmin(fmax(json_number(object, "progress", 0), 0), 1)}};
  snprintf(entry->name, sizeof entry->name, "%s", name ? name : "");
  snprintf(entry->world, sizeof entry->world, "%s", world);
  for (ExperimentState each = 0; each < EXPERIMENT_FAILED; each++) {
    entry->state = strcmp(state, state_words[each]) == 0 ? each : entry->state;
  }
  return true;
}

bool entry_read(Entry *entry, const char *folder, Error *error) {
  Path path = path_in(folder, ENTRY_FILE);
  size_t length = 0;
  char *text = file_read_whole(path.text, 1 << 16, &length, error);
  if (!text) {
    return false;
  }
  cJSON *object = json_parse(text, length, &(JsonFault){0});
  bool sound = read_members(entry, object);
  entry->progress.bytes = file_size(folder, ROWS_FILE);
  cJSON_Delete(object);
  free(text);
  return sound || FAIL(error, ERROR_STORAGE, "", "%s is damaged", path.text);
}

bool entry_remove(const char *folder, Error *error) {
  return file_remove(folder, ENTRY_FILE, error) && output_remove(folder, error) &&
         (rmdir(folder) == 0 || errno == ENOENT || errno == ENOTEMPTY ||
          fail_on_file(error, "remove", folder));
}

static int is_id(const struct dirent *entry) {
  uint64_t id = 0;
  return hex_read(entry->d_name, &id);
}

bool entry_folders_visit(const char *catalogue_folder,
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

// Each file is copied before those that it vouches for, which by then only grow.
static bool copy_experiment(void *context, const char *name, Error *error) {
  static const char *const files[] = {ENTRY_FILE, SUMMARY_FILE,    REPORT_FILE,
                                      SPEC_FILE,  CHECKPOINT_FILE, ROWS_FILE};
  const Path *catalogues = context;
  Path from = path_in(catalogues[0].text, name);
  Path to = path_in(catalogues[1].text, name);
  if (!folder_make(to.text, 0777, error)) {
    return false;
  }
  for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
    if (!file_copy(from.text, files[i], to.text, error)) {
      return false;
    }
  }
  bool deleted_meanwhile = !file_exists(from.text, ENTRY_FILE);
  return !deleted_meanwhile || entry_remove(to.text, error);
}

bool catalogue_back_up(const char *data_folder, const char *copy_folder, Error *error) {
  Path catalogues[] = {path_in(data_folder, CATALOGUE_FOLDER),
                       path_in(copy_folder, CATALOGUE_FOLDER)};
  return entry_folders_visit(catalogues[0].text, copy_experiment, catalogues, error);
}
