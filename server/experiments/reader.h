// What each page of a run's results needs, and would be slow to read again: its plan, and where
// each condition's rows begin. The run may be writing to its folder meanwhile.
#pragma once

#include "experiments/checkpoint.h"

typedef struct ResultsReader {
  Plan *plan;               // NULL until it is open
  RunCheckpoint checkpoint; // as it was last read, but without its tallies
  int64_t *offsets; // in trials.csv, of each condition and of the end; NULL until it has caught up
  struct ResultsReader *next;
  char folder[];
} ResultsReader;

// These two are for whichever thread has the reader, and cost little if there is nothing new.
bool reader_open(ResultsReader *reader, Error *error);
// Opens it too.
bool reader_catch_up(ResultsReader *reader, Error *error);

// The readers that were used last, newest first. Starts as zeros. For one thread.
typedef struct {
  ResultsReader *idle;
} Readers;

// The folder's reader, or a new one if that is out on loan or gone. NULL when out of memory.
ResultsReader *readers_lend(Readers *readers, const char *folder);
void readers_take_back(Readers *readers, ResultsReader *reader);
void readers_clear(Readers *readers);
