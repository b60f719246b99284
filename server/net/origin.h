// Which web pages may use the daemon.
#pragma once

#include "base/error.h"

// Each of `origins`, which ends with NULL, must be of the form SCHEME://HOST[:PORT].
bool origins_check(const char *const *origins, Error *error);
bool origin_is_listed(const char *origin, const char *const *origins);
// Whether a page from `origin` was served under the name `host`, which may be NULL. The scheme is
// left out of it, since a proxy may have added TLS.
bool origin_is_host(const char *origin, const char *host);
