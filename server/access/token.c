#include "access/token.h"

#include <errno.h>
#include <limits.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

Secret secret_make(void) {
  unsigned char bytes[TOKEN_RANDOM_BYTES];
  Secret secret;
  randombytes_buf(bytes, sizeof bytes);
  sodium_bin2hex(secret.text, sizeof secret.text, bytes, sizeof bytes);
  return secret;
}

Secret link_secret_make(void) {
  Secret secret;
  snprintf(secret.text, sizeof secret.text, LINK_PREFIX "%.*s", 2 * TOKEN_RANDOM_BYTES,
           secret_make().text);
  return secret;
}

bool token_is_of_link(const char *token) {
  return strlen(token) == sizeof(Secret) - 1 &&
         strncmp(token, LINK_PREFIX, strlen(LINK_PREFIX)) == 0;
}

// A token cannot be guessed, so a quick hash will do.
Digest token_digest(const char *token) {
  Digest digest;
  crypto_generichash(digest.bytes, sizeof digest.bytes, (const unsigned char *)token, strlen(token),
                     NULL, 0);
  return digest;
}

// Written aside and linked into place, so that a reader never sees part of one and two makers
// agree.
static bool make_token(const char *folder, const char *path) {
  struct stat status; // root may be asking for a service's token before its first start
  bool is_for_another = geteuid() == 0 && stat(folder, &status) == 0 && status.st_uid != 0;
  char draft[PATH_MAX + 8];
  snprintf(draft, sizeof draft, "%s.XXXXXX", path);
  int file = mkstemp(draft);
  if (file < 0) {
    return false;
  }
  bool made = dprintf(file, "%s\n", secret_make().text) == 2 * TOKEN_RANDOM_BYTES + 1 &&
              (!is_for_another || fchown(file, status.st_uid, status.st_gid) == 0) &&
              fsync(file) == 0 && (link(draft, path) == 0 || errno == EEXIST);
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
  if (!file && errno == ENOENT && make_token(folder, path)) {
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
