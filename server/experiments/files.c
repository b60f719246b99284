#include "experiments/files.h"

#include "experiments/indent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t checksum_of(Piece piece) {
  return XXH3_64bits(piece.bytes, piece.size);
}

bool fail_on_damage(Error *error, const char *path) {
  return FAIL(error, ERROR_STORAGE, "", "%s is damaged: it has been changed or cut short", path);
}

int64_t file_size(const char *folder, const char *name) {
  int64_t size = path_size(path_in(folder, name).text);
  return size > 0 ? size : 0;
}

static char *read_stream(FILE *stream, const char *path, size_t *size, Error *error) {
  struct stat status;
  if (fstat(fileno(stream), &status) != 0) {
    fail_on_file(error, "read", path);
    return NULL;
  }
  char *bytes = malloc((size_t)status.st_size + 1);
  if (!bytes) {
    (void)FAIL_NO_MEMORY(error);
    return NULL;
  }
  *size = fread(bytes, 1, (size_t)status.st_size, stream);
  if (ferror(stream)) {
    fail_on_file(error, "read", path);
    free(bytes);
    return NULL;
  }
  bytes[*size] = '\0';
  return bytes;
}

char *file_read(const char *folder, const char *name, size_t *size, Error *error) {
  Path path = path_in(folder, name);
  FILE *stream = fopen(path.text, "rbe");
  if (!stream) {
    fail_on_file(error, "read", path.text);
    return NULL;
  }
  char *bytes = read_stream(stream, path.text, size, error);
  fclose(stream);
  return bytes;
}

bool folder_make(const char *path, mode_t mode, Error *error) {
  Path part = path_in(path, "");
  for (char *slash = part.text; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    if (mkdir(part.text, mode) != 0 && errno != EEXIST) {
      return fail_on_file(error, "make", part.text);
    }
    *slash = '/';
  }
  return true;
}

FILE *file_open(const char *path, const char *mode, StreamBuffer *buffer) {
  FILE *stream = fopen(path, mode);
  if (stream) {
    setbuffer(stream, buffer->bytes, sizeof buffer->bytes);
  }
  return stream;
}

static Path draft_of(const char *folder, const char *name) {
  char draft[NAME_MAX];
  snprintf(draft, sizeof draft, ".%s.new", name);
  return path_in(folder, draft);
}

bool draft_open(FileDraft *draft, const char *folder, const char *name, Error *error) {
  Path path = draft_of(folder, name);
  draft->stream = file_open(path.text, "w+e", &draft->buffer);
  draft->folder = folder;
  draft->name = name;
  return draft->stream || fail_on_file(error, "write", path_in(folder, name).text);
}

void draft_discard(FileDraft *draft) {
  if (draft->stream) {
    fclose(draft->stream);
    draft->stream = NULL;
    unlink(draft_of(draft->folder, draft->name).text);
  }
}

bool draft_checksum(FileDraft *draft, uint64_t *checksum, Error *error) {
  Path path = path_in(draft->folder, draft->name);
  if (fflush(draft->stream) != 0 || ferror(draft->stream)) {
    return fail_on_file(error, "write", path.text);
  }
  rewind(draft->stream);
  XXH3_state_t state;
  XXH3_64bits_reset(&state);
  char part[1 << 16];
  for (size_t size = 0; (size = fread(part, 1, sizeof part, draft->stream));) {
    XXH3_64bits_update(&state, part, size);
  }
  if (ferror(draft->stream)) {
    return fail_on_file(error, "read", path.text);
  }
  *checksum = XXH3_64bits_digest(&state);
  return true;
}

bool draft_publish(FileDraft *draft, Error *error) {
  Path path = path_in(draft->folder, draft->name);
  FILE *stream = draft->stream;
  if (fflush(stream) != 0 || ferror(stream) || fdatasync(fileno(stream)) != 0) {
    fail_on_file(error, "write", path.text);
    draft_discard(draft);
    return false;
  }
  bool is_new = access(path.text, F_OK) != 0;
  bool published = rename(draft_of(draft->folder, draft->name).text, path.text) == 0 ||
                   fail_on_file(error, "write", path.text);
  if (published && is_new) {
    folder_sync(draft->folder);
  }
  draft_discard(draft);
  return published;
}

bool file_replace(const char *folder, const char *name, Piece text, Error *error) {
  FileDraft draft;
  if (!draft_open(&draft, folder, name, error)) {
    return false;
  }
  fwrite(text.bytes, 1, text.size, draft.stream);
  return draft_publish(&draft, error);
}

bool file_replace_json(const char *folder, const char *name, JsonWriter *json, Error *error) {
  FileDraft draft;
  bool opened = json->failed ? FAIL_NO_MEMORY(error) : draft_open(&draft, folder, name, error);
  if (opened) {
    indent_json(&(Indenter){draft.stream}, json->text, json->length);
  }
  json_writer_free(json);
  return opened && draft_publish(&draft, error);
}

bool file_touch(const char *folder, const char *name, Error *error) {
  Path path = path_in(folder, name);
  int file = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) {
    return fail_on_file(error, "write", path.text);
  }
  close(file);
  folder_sync(folder);
  return true;
}

bool file_remove(const char *folder, const char *name, Error *error) {
  Path draft = draft_of(folder, name);
  unlink(draft.text);
  Path path = path_in(folder, name);
  return unlink(path.text) == 0 || errno == ENOENT || fail_on_file(error, "remove", path.text);
}
