#include "experiments/files.h"

#include "experiments/indent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

Path path_in(const char *folder, const char *name) {
  Path path;
  if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) < 0) {
    *path.text = '\0';
  }
  return path;
}

bool file_exists(const char *folder, const char *name) {
  Path path = path_in(folder, name);
  return access(path.text, F_OK) == 0;
}

bool fail_on_file(Error *error, const char *verb, const char *path) {
  return FAIL(error, ERROR_STORAGE, "", "cannot %s %s: %s", verb, path, strerror(errno));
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

// Makes a new name in the folder last. Some file systems cannot, and need not.
static void sync_folder(const char *folder) {
  int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
  if (descriptor >= 0) {
    fsync(descriptor);
    close(descriptor);
  }
}

bool draft_open(FileDraft *draft, const char *folder, const char *name, Error *error) {
  Path path = draft_of(folder, name);
  draft->stream = file_open(path.text, "we", &draft->buffer);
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
    sync_folder(draft->folder);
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

bool file_copy(const char *folder, const char *name, const char *to_folder, Error *error) {
  Path path = path_in(folder, name);
  uv_fs_t request;
  int status = uv_fs_copyfile(NULL, &request, path.text, path_in(to_folder, name).text, 0, NULL);
  uv_fs_req_cleanup(&request);
  return status == 0 || status == UV_ENOENT ||
         FAIL(error, ERROR_STORAGE, "", "cannot copy %s: %s", path.text, uv_strerror(status));
}

bool file_remove(const char *folder, const char *name, Error *error) {
  Path draft = draft_of(folder, name);
  unlink(draft.text);
  Path path = path_in(folder, name);
  return unlink(path.text) == 0 || errno == ENOENT || fail_on_file(error, "remove", path.text);
}
