#include "access/token.h"

#include <errno.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TOKEN_RANDOM_BYTES = 24 };

// Written aside and linked into place, so that a reader never sees part of one and two makers
// agree.
static bool make_token(const char *path) {
  unsigned char bytes[TOKEN_RANDOM_BYTES];
  char text[2 * TOKEN_RANDOM_BYTES + 1];
  randombytes_buf(bytes, sizeof bytes);
  sodium_bin2hex(text, sizeof text, bytes, sizeof bytes);

  char draft[PATH_MAX + 8];
  snprintf(draft, sizeof draft, "%s.XXXXXX", path);
  int file = mkstemp(draft);
  if (file < 0) {
    return false;
  }
  bool made = dprintf(file, "%s\n", text) == (int)sizeof text && fsync(file) == 0 &&
              (link(draft, path) == 0 || errno == EEXIST);
  int cause = errno;
  close(file);
  unlink(draft);
  errno = cause;
  return made;
}

static bool check_token(const Token *token, const char *source, Error *error) {
  bool printable = token->text[0] != '\0';
  for (const char *letter = token->text; *letter; letter++) {
    printable = printable && *letter > ' ' && *letter <= '~';
  }
  return (printable && strlen(token->text) < TOKEN_MAX) ||
         FAIL(error, ERROR_INVALID, "",
              "%.250s must hold a token: under %d ASCII characters, with no spaces", source,
              TOKEN_MAX);
}

bool owner_token(const char *folder, Token *token, Error *error) {
  const char *given = getenv("HEBBD_TOKEN");
  if (given && *given) {
    snprintf(token->text, sizeof token->text, "%s", given);
    return check_token(token, "HEBBD_TOKEN", error);
  }
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/token", folder);
  FILE *file = fopen(path, "re");
  if (!file && errno == ENOENT && make_token(path)) {
    file = fopen(path, "re");
  }
  if (!file) {
    return FAIL(error, ERROR_STORAGE, "", "cannot read or make %.300s: %s", path, strerror(errno));
  }
  if (!fgets(token->text, sizeof token->text, file)) {
    token->text[0] = '\0';
  }
  fclose(file);
  token->text[strcspn(token->text, "\r\n")] = '\0';
  return check_token(token, path, error);
}
