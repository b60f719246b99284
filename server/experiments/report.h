// One offline page that draws some JSON, which is a summary or a reproduction.
#pragma once

#include <stdio.h>

void report_begin(FILE *page);
// The JSON, in any number of parts.
void report_add(FILE *page, const char *json, size_t length);
void report_end(FILE *page);
