#pragma once

#include "experiments/files.h"

// One offline page that draws `json`, which is a summary or a reproduction; for the caller to free.
char *report_make(Piece json);
// Writes it as report.html.
bool report_write(const char *folder, Piece json, Error *error);
