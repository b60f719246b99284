// Gives a run's results in pages, finished or not.
#pragma once

#include "experiments/reader.h"

typedef struct {
  const char *after; // the "next" of a page; if NULL, the page begins with `condition`
  int64_t condition;
  int64_t limit;
  bool with_summary;
  // As they were before the folder is read, so that no late row is missed.
  bool is_running, is_finished;
} ResultsQuery;

// The results of experiment.results and experiment.trial.
bool results_write(JsonWriter *writer, ResultsReader *reader, const ResultsQuery *query,
                   Error *error);
bool results_write_trial(JsonWriter *writer, ResultsReader *reader, int64_t condition,
                         int64_t trial, Error *error);
