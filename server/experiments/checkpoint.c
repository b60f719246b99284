#include "experiments/checkpoint.h"

#include "experiments/files.h"
#include "experiments/rows.h"
#include "json/reader.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// The file holds a CheckpointHeader, the Checksums, a checksum for each block of the rows, and the
// tallies of the conditions that have begun. Each is as it lies in memory, which is alike on every
// machine that hebbd runs on. Format 1 had the header and the tallies alone.
typedef struct {
  uint64_t checksum; // of the rest of the file
  char format[8];
  int64_t simulation_version;
  uint64_t form;
  Shard shard;
  int64_t done;
  uint64_t tally_count;
} CheckpointHeader;

typedef struct {
  uint64_t spec, summary;
  int64_t rows_length;
} Checksums;

static const char format_1[8] = "hebbd-t1", format_2[8] = "hebbd-t2";

// A file that has been read, and that matches its checksum.
typedef struct {
  char *bytes;
  CheckpointHeader header;
  Checksums checksums;
  Piece block_sums, tallies;
} Contents;

static uint64_t seed_of(const CheckpointHeader *header) {
  return XXH3_64bits(header->format, sizeof *header - offsetof(CheckpointHeader, format));
}

// Moves the first `size` bytes of `rest` to `front`, if it has so many.
static bool split(Piece *rest, size_t size, Piece *front) {
  if (size > rest->size) {
    return false;
  }
  *front = (Piece){rest->bytes, size};
  *rest = (Piece){(const char *)rest->bytes + size, rest->size - size};
  return true;
}

static bool parse(Contents *contents, size_t size) {
  CheckpointHeader *header = &contents->header;
  Piece *rest = &contents->tallies;
  *rest = (Piece){contents->bytes, size};
  Piece part;
  if (!split(rest, sizeof *header, &part)) {
    return false;
  }
  memcpy(header, part.bytes, part.size);
  if (header->checksum != XXH3_64bits_withSeed(rest->bytes, rest->size, seed_of(header))) {
    return false;
  }
  if (memcmp(header->format, format_1, sizeof format_1) == 0) {
    return true;
  }
  if (memcmp(header->format, format_2, sizeof format_2) != 0 ||
      !split(rest, sizeof contents->checksums, &part)) {
    return false;
  }
  memcpy(&contents->checksums, part.bytes, part.size);
  size_t blocks = block_sums_count(contents->checksums.rows_length);
  return split(rest, blocks * sizeof(uint64_t), &contents->block_sums);
}

// On success, the caller frees `bytes`.
static bool load(Contents *contents, const char *folder, Error *error) {
  size_t size = 0;
  *contents = (Contents){file_read(folder, CHECKPOINT_FILE, &size, error)};
  if (!contents->bytes) {
    return false;
  }
  if (!parse(contents, size)) {
    free(contents->bytes);
    fail_on_damage(error, path_in(folder, CHECKPOINT_FILE).text);
    return false;
  }
  return true;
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

void checkpoint_clear(RunCheckpoint *checkpoint) {
  free(checkpoint->tallies);
  free(checkpoint->rows.sums);
  *checkpoint = (RunCheckpoint){0};
}

static bool fill(RunCheckpoint *checkpoint, const Plan *plan, const Contents *contents,
                 const char *folder, Error *error) {
  const CheckpointHeader *header = &contents->header;
  if (header->simulation_version != SIMULATION_VERSION) {
    return FAIL(error, ERROR_VERSION_MISMATCH, "",
                "%s holds a run of simulation version %lld, and this hebbd runs version %d", folder,
                (long long)header->simulation_version, SIMULATION_VERSION);
  }
  if (!checkpoint_start(checkpoint, plan, header->shard, error)) {
    return false;
  }
  if (header->form != checkpoint->form || header->tally_count > plan->condition_count ||
      contents->tallies.size != header->tally_count * tally_size(plan)) {
    return FAIL(error, ERROR_STORAGE, "", "%s/" CHECKPOINT_FILE " belongs to another run", folder);
  }
  memcpy(checkpoint->tallies, contents->tallies.bytes, contents->tallies.size);
  checkpoint->done = header->done;
  checkpoint->spec_checksum = contents->checksums.spec;
  checkpoint->summary_checksum = contents->checksums.summary;
  if (contents->block_sums.size == 0) {
    return true;
  }
  checkpoint->rows.sums = malloc(contents->block_sums.size);
  if (!checkpoint->rows.sums) {
    return FAIL_NO_MEMORY(error);
  }
  memcpy(checkpoint->rows.sums, contents->block_sums.bytes, contents->block_sums.size);
  checkpoint->rows.length = contents->checksums.rows_length;
  return true;
}

bool checkpoint_read(RunCheckpoint *checkpoint, const Plan *plan, const char *folder,
                     Error *error) {
  *checkpoint = (RunCheckpoint){0};
  Contents contents;
  if (!load(&contents, folder, error)) {
    return false;
  }
  bool filled = fill(checkpoint, plan, &contents, folder, error);
  free(contents.bytes);
  if (!filled) {
    checkpoint_clear(checkpoint);
  }
  return filled;
}

int64_t checkpoint_peek(const char *folder) {
  FILE *stream = fopen(path_in(folder, CHECKPOINT_FILE).text, "rbe");
  if (!stream) {
    return -1;
  }
  CheckpointHeader header;
  bool whole = fread(&header, sizeof header, 1, stream) == 1;
  fclose(stream);
  return whole ? header.done : -1;
}

bool checkpoint_write(const RunCheckpoint *checkpoint, const Plan *plan, const char *folder,
                      Error *error) {
  assert(checkpoint->done <= shard_trials(checkpoint->shard, plan));
  size_t begun = 0;
  while (shard_trials_before(checkpoint->shard, plan, begun) < checkpoint->done) {
    begun++;
  }
  CheckpointHeader header = {.simulation_version = SIMULATION_VERSION,
                             .form = checkpoint->form,
                             .shard = checkpoint->shard,
                             .done = checkpoint->done,
                             .tally_count = begun};
  memcpy(header.format, format_2, sizeof format_2);
  const BlockSums *rows = &checkpoint->rows;
  Checksums checksums = {checkpoint->spec_checksum, checkpoint->summary_checksum, rows->length};
  Piece parts[] = {{&checksums, sizeof checksums},
                   {rows->sums, block_sums_count(rows->length) * sizeof *rows->sums},
                   {checkpoint->tallies, begun * tally_size(plan)}};
  const Piece *end = parts + sizeof parts / sizeof *parts;

  XXH3_state_t state = {0};
  XXH3_64bits_reset_withSeed(&state, seed_of(&header));
  for (const Piece *part = parts; part < end; part++) {
    XXH3_64bits_update(&state, part->bytes, part->size);
  }
  header.checksum = XXH3_64bits_digest(&state);

  FileDraft draft;
  if (!draft_open(&draft, folder, CHECKPOINT_FILE, error)) {
    return false;
  }
  fwrite(&header, sizeof header, 1, draft.stream);
  for (const Piece *part = parts; part < end; part++) {
    if (part->size) {
      fwrite(part->bytes, 1, part->size, draft.stream);
    }
  }
  return draft_publish(&draft, error);
}

const char *rows_file_of(const Plan *plan) {
  return plan->summaries_only ? PAIRED_ROWS_FILE : ROWS_FILE;
}

int64_t checkpoint_rows_length(const RunCheckpoint *checkpoint, const Plan *plan) {
  int64_t length = checkpoint->header_bytes;
  for (size_t i = 0; i < plan->condition_count; i++) {
    length += tally_at(plan, checkpoint->tallies, i)->bytes;
  }
  return length;
}

bool checkpoint_check_rows(const RunCheckpoint *checkpoint, const Plan *plan, const char *folder,
                           int64_t from, int64_t to, Error *error) {
  Path path = path_in(folder, rows_file_of(plan));
  if (file_size(folder, rows_file_of(plan)) < to) {
    return fail_on_damage(error, path.text);
  }
  return block_sums_check(&checkpoint->rows, path.text, from, to, error);
}

// A large summary has more values than the strict parser takes.
static bool is_json(const char *text, size_t length) {
  JsonFault fault;
  cJSON *tree = json_parse(text, length, &fault);
  if (!tree && fault.over_limit) {
    tree = cJSON_ParseWithOpts(text, NULL, true);
  }
  bool parsed = tree != NULL;
  cJSON_Delete(tree);
  return parsed;
}

static bool check_file(const char *folder, const char *name, Piece text, Error *error) {
  Contents contents;
  if (!load(&contents, folder, error)) {
    return false;
  }
  free(contents.bytes);
  bool is_spec = strcmp(name, SPEC_FILE) == 0;
  assert(is_spec || strcmp(name, SUMMARY_FILE) == 0);
  uint64_t checksum = is_spec ? contents.checksums.spec : contents.checksums.summary;
  // Format 1 has no checksums, so its files can only be checked for their syntax.
  bool whole = checksum ? checksum == checksum_of(text) : is_json(text.bytes, text.size);
  return whole || fail_on_damage(error, path_in(folder, name).text);
}

char *checkpoint_read_file(const char *folder, const char *name, size_t *length, Error *error) {
  char *text = file_read(folder, name, length, error);
  if (text && !check_file(folder, name, (Piece){text, *length}, error)) {
    free(text);
    return NULL;
  }
  return text;
}
