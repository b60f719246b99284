#include "net/origin.h"

#include <string.h>

// HOST[:PORT] and whatever follows it; NULL for an origin with no scheme, such as "null".
static const char *authority_of(const char *origin) {
  const char *separator = strstr(origin, "://");
  return separator && separator != origin ? separator + 3 : NULL;
}

// Stops at a slash, at the end of a list's first item, or at the port that the scheme implies.
static size_t authority_length(const char *authority, const char *origin) {
  const char *implied = strncasecmp(origin, "https:", 6) ? ":80" : ":443";
  size_t length = strcspn(authority, "/, ");
  size_t port = strlen(implied);
  return length > port && !memcmp(authority + length - port, implied, port) ? length - port
                                                                            : length;
}

bool origin_is_host(const char *origin, const char *host) {
  const char *own = authority_of(origin);
  if (!own || !host || own[strcspn(own, "/, ")]) {
    return false;
  }
  size_t length = authority_length(own, origin);
  return length && length == authority_length(host, origin) && !strncasecmp(own, host, length);
}

bool origin_is_listed(const char *origin, const char *const *origins) {
  for (; *origins; origins++) {
    const char *authority = authority_of(*origins);
    if (!strncasecmp(origin, *origins, (size_t)(authority - *origins)) &&
        origin_is_host(origin, authority)) {
      return true;
    }
  }
  return false;
}

bool origins_check(const char *const *origins, Error *error) {
  for (; *origins; origins++) {
    const char *authority = authority_of(*origins);
    size_t length = authority ? strcspn(authority, "/,;*?# \t\r\n") : 0;
    if (!length || (authority[length] && strcmp(authority + length, "/") != 0)) {
      return FAIL(error, ERROR_INVALID, "origin",
                  "\"%s\" is not an origin: give a scheme and a host with no path or wildcard, "
                  "such as https://lab.example.org or http://localhost:5173",
                  *origins);
    }
  }
  return true;
}
