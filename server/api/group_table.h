// What a call on a group reports of its members: gathered a row at a time, while each member is at
// hand and on any number of threads, and then written a column at a time.
#pragma once

#include "api/group_call.h"
#include "sessions/fields.h"

typedef struct {
  GroupJob *job;
  size_t width; // of an observation
  bool base64;
  bool of_step; // so it has rewards and endings
  float *observations, *final_observations, *rewards;
  uint8_t *terminated, *truncated;

  FieldList *fields, *final_fields; // NULL unless they were asked for
  bool with_ticks, packs_fields;
  JsonWriter *endings; // each member's final fields

  size_t column, row; // how far writing has come
} GroupTable;

// Reads the parameters "encoding", "fields", "pack_fields" and "final_fields". The first member
// must be filled.
bool group_table_start(GroupTable *table, GroupJob *job, bool of_step, Error *error);
void group_table_clear(GroupTable *table);

// Refuses a reply that would be too large, judging by the first member.
bool group_table_check_size(const GroupTable *table, Error *error);
// About how many nanoseconds that takes; noting one member; and writing all.
double group_table_check_cost(const GroupTable *table);
double group_table_row_cost(const GroupTable *table);
double group_table_writing_cost(const GroupTable *table);

// Notes the reward and whether the episode has ended, before any reset.
void group_table_note_step(GroupTable *table, size_t index, double reward, bool is_out_of_steps,
                           TimeBudget *time_budget);
void group_table_note_observation(GroupTable *table, size_t index);

// As members of the object that is open.
Work group_table_write(GroupTable *table, JsonWriter *result, TimeBudget *time_budget);
