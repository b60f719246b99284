// HTTP/1.1 on a connection: one exchange at a time, each written out before the next is read.
#pragma once

#include "net/connection.h"

bool http_start(Connection *connection);
