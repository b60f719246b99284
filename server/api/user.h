// What the handlers of users share.
#pragma once

#include "api/request.h"

// The user whom a parameter names, or the caller if it is missing. Only an admin may name another.
// The result lasts until the loop's next turn.
const User *request_find_user(const Request *request, const char *param, Error *error);

// Adds a user with the call's role, and makes their token. Leaves that empty if the name is taken.
bool add_user_with_token(const Request *request, Store *store, const char *name, Secret *secret,
                         Error *error);

// Logs what the caller has done to a user.
void log_change(const Request *request, const char *message, const char *name);
