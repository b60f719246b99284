// The page's files, as they were bundled into the binary.
#pragma once

#include "net/net.h"

// Ends with a row of zeros.
extern const NetResource page_resources[];
