#pragma once

#include "experiments/files.h"

// Writes report.html: one offline page that draws `json`, which is a summary or a reproduction.
bool report_write(const char *folder, Piece json, Error *error);
