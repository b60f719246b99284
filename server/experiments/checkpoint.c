#include "experiments/checkpoint.h"

#include "experiments/files.h"
#include "experiments/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// The file is this, and then the tallies as they are in memory, which is alike on every machine
// that hebbd runs on.
typedef struct {
  uint64_t checksum; // of the rest of the file
  char format[8];
  int64_t simulation_version;
  uint64_t form;
  Shard shard;
  int64_t done;
  uint64_t tally_count;
} Header;

static const char format[8] = "hebbd-t1";

static uint64_t checksum_of(const Header *header, const void *tallies, size_t size) {
  uint64_t seed = XXH3_64bits(header->format, sizeof *header - offsetof(Header, format));
  return XXH3_64bits_withSeed(tallies, size, seed);
}

bool checkpoint_start(RunCheckpoint *checkpoint, const Plan *plan, Shard shard, Error *error) {
  Csv header = {0};
  rows_add_header(&header, plan);
  *checkpoint = (RunCheckpoint){.shard = shard, .header_bytes = (int64_t)header.length};
  if (!header.failed) {
    uint64_t sizes[] = {plan->seed, (uint64_t)plan->trials, plan->condition_count,
                        tally_size(plan)};
    checkpoint->form =
        XXH3_64bits_withSeed(header.text, header.length, XXH3_64bits(sizes, sizeof sizes));
    checkpoint->tallies = calloc(plan->condition_count, tally_size(plan));
  }
  free(header.text);
  return checkpoint->tallies || FAIL_NO_MEMORY(error);
}

static bool read_stream(RunCheckpoint *checkpoint, const Plan *plan, FILE *stream,
                        const char *folder, Error *error) {
  Header header;
  bool whole = fread(&header, sizeof header, 1, stream) == 1 &&
               memcmp(header.format, format, sizeof format) == 0;
  if (whole && header.simulation_version != SIMULATION_VERSION) {
    return FAIL(error, ERROR_VERSION_MISMATCH, "",
                "%s holds a run of simulation version %lld, and this hebbd runs version %d", folder,
                (long long)header.simulation_version, SIMULATION_VERSION);
  }
  whole = whole && header.form == checkpoint->form && header.tally_count <= plan->condition_count;
  size_t size = whole ? header.tally_count * tally_size(plan) : 0;
  if (!whole || fread(checkpoint->tallies, 1, size, stream) != size ||
      header.checksum != checksum_of(&header, checkpoint->tallies, size)) {
    return FAIL(error, ERROR_STORAGE, "", "%s/" CHECKPOINT_FILE " is damaged, or another run's",
                folder);
  }
  checkpoint->shard = header.shard;
  checkpoint->done = header.done;
  return true;
}

bool checkpoint_read(RunCheckpoint *checkpoint, const Plan *plan, const char *folder,
                     Error *error) {
  if (!checkpoint_start(checkpoint, plan, SHARD_WHOLE, error)) {
    return false;
  }
  Path path = path_in(folder, CHECKPOINT_FILE);
  FILE *stream = fopen(path.text, "rbe");
  bool read = stream ? read_stream(checkpoint, plan, stream, folder, error)
                     : fail_on_file(error, "read", path.text);
  if (stream) {
    fclose(stream);
  }
  if (!read) {
    free(checkpoint->tallies);
    checkpoint->tallies = NULL;
  }
  return read;
}

int64_t checkpoint_peek(const char *folder) {
  FILE *stream = fopen(path_in(folder, CHECKPOINT_FILE).text, "rbe");
  if (!stream) {
    return -1;
  }
  Header header;
  bool whole = fread(&header, sizeof header, 1, stream) == 1;
  fclose(stream);
  return whole ? header.done : -1;
}

bool checkpoint_write(const RunCheckpoint *checkpoint, const Plan *plan, const char *folder,
                      Error *error) {
  size_t begun = 0;
  while (shard_trials_before(checkpoint->shard, plan, begun) < checkpoint->done) {
    begun++;
  }
  Header header = {
      0, "", SIMULATION_VERSION, checkpoint->form, checkpoint->shard, checkpoint->done, begun};
  memcpy(header.format, format, sizeof format);
  size_t size = begun * tally_size(plan);
  header.checksum = checksum_of(&header, checkpoint->tallies, size);
  FileDraft draft;
  if (!draft_open(&draft, folder, CHECKPOINT_FILE, error)) {
    return false;
  }
  fwrite(&header, sizeof header, 1, draft.stream);
  fwrite(checkpoint->tallies, 1, size, draft.stream);
  return draft_publish(&draft, error);
}

int64_t checkpoint_rows_length(const RunCheckpoint *checkpoint, const Plan *plan) {
  int64_t length = checkpoint->header_bytes;
  for (size_t i = 0; i < plan->condition_count; i++) {
    length += tally_at(plan, checkpoint->tallies, i)->bytes;
  }
  return length;
}
