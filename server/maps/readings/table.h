// A table of readings, once its rows have been read.
#pragma once

#include "maps/readings/header.h"
#include "maps/readings/resample.h"

// A row may leave either sense blank, so each has its own readings and its own lattice.
typedef struct {
  Reading *readings;
  Text *rows; // that each reading came from; NULL unless the heading is in doubt
  size_t count;
  size_t line_with_heading, line_without; // the last of each
} Sense;

// Whether a column that is not used could be the heading, so that it must be looked for.
bool is_heading_in_doubt(const Header *header);

// Refuses the table if a column that is not used seems to be the heading. The sense's readings have
// been resampled, and `has_headings` says whether that found more than one heading.
bool check_unused_columns(const Header *header, const Sense *sense, bool has_headings,
                          Error *error);
