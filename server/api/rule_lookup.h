// Lets a stored rule's name stand wherever a controller is named. These may wait for the disk.
#pragma once

#include "api/request.h"

// Of some world's controller, or of the form that the library's rules have.
bool is_builtin_controller(const char *name);

// Sets `*rule` to {"source": TEXT} if the caller may use a stored rule of that name, for them to
// delete. It is left NULL if the name is built in, or is most likely a mistyped built-in one.
// `request` is a Request.
bool request_find_rule(const void *request, const char *name, cJSON **rule, Error *error);

// The call's parameters, with the rule's text in place of a "controller" that names a stored one.
// They refer to the call's own. Release them with cJSON_Delete.
cJSON *request_params_with_rule(const Request *request, Error *error);
