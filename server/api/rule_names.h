#pragma once

#include "api/request.h"

// rule.names, which gives an editor the names that it can complete.
void give_rule_names(const Request *request);
