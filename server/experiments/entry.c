#include "experiments/entry.h"

#include "codec/identifier.h"
#include "experiments/output.h"
#include "json/reader.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const state_words[] = {"running", "finished", "cancelled", "failed"};

void entry_write_members(JsonWriter *writer, const Entry *entry) {
  json_string(json_at(writer, "name"), *entry->name ? entry->name : NULL);
  json_string(json_at(writer, "world"), entry->world);
  json_integer(json_at(writer, "seed"), (int64_t)entry->seed);
  json_string(json_at(writer, "state"), state_words[entry->state]);
  json_integer(json_at(writer, "done"), entry->progress.done);
  json_integer(json_at(writer, "total"), entry->progress.total);
  json_float(json_at(writer, "progress"), (float)entry->progress.fraction);
}

int64_t entry_rows_bytes(const char *folder) {
  return file_size(folder, ROWS_FILE) + file_size(folder, PAIRED_ROWS_FILE);
}

int64_t entry_bytes_beside_rows(const char *folder) {
  return file_size(folder, SPEC_FILE) + file_size(folder, CHECKPOINT_FILE) +
         file_size(folder, REPORT_FILE) + file_size(folder, SUMMARY_FILE);
}

// Leaves the object open.
static void write_stored_members(JsonWriter *writer, const Entry *entry) {
  json_open_object(writer);
  json_string(json_at(writer, "owner"), hex_of((uint64_t)entry->owner).text);
  entry_write_members(writer, entry);
}

static Hex checksum_so_far(const JsonWriter *writer) {
  return hex_of(checksum_of((Piece){writer->text, writer->length}));
}

bool entry_write(const Entry *entry, const char *folder, Error *error) {
  Entry kept = *entry;
  if (kept.state == EXPERIMENT_FAILED) {
    kept.state = EXPERIMENT_RUNNING;
  }
  JsonWriter writer = {0};
  write_stored_members(&writer, &kept);
  Hex checksum = checksum_so_far(&writer);
  json_string(json_at(&writer, "checksum"), checksum.text);
  json_close_object(&writer);
  if (!file_replace_json(folder, ENTRY_FILE, &writer, error)) {
    return false;
  }
  return file_remove(folder, CANCELLED_FILE, error);
}

bool entry_mark_cancelled(const char *folder, Error *error) {
  return file_touch(folder, CANCELLED_FILE, error);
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
  for (entry->state = 0; entry->state < EXPERIMENT_FAILED; entry->state++) {
    if (strcmp(state, state_words[entry->state]) == 0) {
      return true;
    }
  }
  return false;
}

static bool matches_checksum(const Entry *entry, const cJSON *object) {
  enum { MEMBERS_BEFORE_CHECKSUMS = 8 };
  if (cJSON_GetArraySize(object) == MEMBERS_BEFORE_CHECKSUMS && !json_member(object, "checksum")) {
    return true;
  }
  JsonWriter writer = {0};
  write_stored_members(&writer, entry);
  bool matches = json_has_text(object, "checksum", checksum_so_far(&writer).text);
  json_writer_free(&writer);
  return matches;
}

void entry_count_saved(Entry *entry, const char *folder) {
  RunProgress *progress = &entry->progress;
  int64_t saved = checkpoint_peek(folder);
  if (saved < 0 || saved > progress->total || saved == progress->done) {
    return;
  }
  if (saved < progress->done) {
    progress->fraction *= (double)saved / (double)progress->done;
  } else {
    progress->fraction = (double)saved / (double)progress->total;
  }
  progress->done = saved;
}

bool entry_read(Entry *entry, const char *folder, Error *error) {
  size_t length = 0;
  char *text = file_read(folder, ENTRY_FILE, &length, error);
  if (!text) {
    return false;
  }
  cJSON *object = json_parse(text, length, &(JsonFault){0});
  bool whole = read_members(entry, object) && matches_checksum(entry, object);
  cJSON_Delete(object);
  free(text);
  if (!whole) {
    return fail_on_damage(error, path_in(folder, ENTRY_FILE).text);
  }
  // A crash or a full disk may have kept the last change of state out of the file.
  if (file_exists(folder, SUMMARY_FILE)) {
    entry->state = EXPERIMENT_FINISHED;
    entry->progress.done = entry->progress.total;
    entry->progress.fraction = 1;
  } else if (file_exists(folder, CANCELLED_FILE)) {
    entry->state = EXPERIMENT_CANCELLED;
    entry_count_saved(entry, folder);
  }
  entry->progress.bytes = entry_rows_bytes(folder);
  return true;
}

bool entry_remove(const char *folder, Error *error) {
  if (!file_remove(folder, ENTRY_FILE, error) || !file_remove(folder, CANCELLED_FILE, error) ||
      !output_remove(folder, error)) {
    return false;
  }
  if (rmdir(folder) != 0 && errno != ENOENT && errno != ENOTEMPTY) {
    return fail_on_file(error, "remove", folder);
  }
  return true;
}
