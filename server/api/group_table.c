#include "api/group_table.h"

#include "codec/listed.h"
#include "sessions/field_choice.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "base64 arrays are little-endian");

enum { PACKED_WIDTH_MAX = 64 };

// In nanoseconds.
static const double printing_cost = 30, encoding_cost = 2, cost_per_byte = 3, row_overhead = 150;

static const Simulation *simulation_at(const GroupTable *table, size_t index) {
  return &group_job_member(table->job, index)->simulation;
}

static bool choose(const GroupTable *table, const char *parameter, const char *const *own,
                   FieldList **list, Error *error) {
  const cJSON *names = json_member(group_request(table->job)->params, parameter);
  if (!names) {
    return true;
  }
  if (!(*list = malloc(sizeof **list))) {
    return FAIL_NO_MEMORY(error);
  }
  const Model *model = simulation_at(table, 0)->model;
  if (!attribute_paths_check(model, names, error) ||
      !fields_choose(*list, &model->spec, names, own, error)) {
    return FAIL(error, error->kind, parameter, "%s", error->message);
  }
  return true;
}

bool group_table_start(GroupTable *table, GroupJob *job, bool of_step, Error *error) {
  static const char *const own_in_step[] = {"tick",       "observation", "reward",
                                            "terminated", "truncated",   NULL};
  static const char *const own[] = {"tick", "observation", NULL};
  const Request *request = group_request(job);
  const char *encoding = param_text(request, "encoding");
  const Model *model = group_job_member(job, 0)->simulation.model;
  *table = (GroupTable){job, model->agent.interface.observation.size,
                        encoding && strcmp(encoding, "base64") == 0, of_step};
  table->with_ticks = listed_has_text(json_member(request->params, "fields"), "tick");
  table->packs_fields = param_flag(request, "pack_fields");
  if (!choose(table, "fields", of_step ? own_in_step : own, &table->fields, error) ||
      !choose(table, "final_fields", (const char *const[]){"tick", NULL}, &table->final_fields,
              error)) {
    return false;
  }
  size_t count = job->count;
  size_t numbers = count * table->width;
  if (!(table->observations = malloc((2 * numbers + count) * sizeof(float) + 2 * count)) ||
      (table->final_fields && !(table->endings = calloc(count, sizeof *table->endings)))) {
    return FAIL_NO_MEMORY(error);
  }
  table->final_observations = table->observations + numbers;
  table->rewards = table->final_observations + numbers;
  table->terminated = (uint8_t *)(table->rewards + count);
  table->truncated = table->terminated + count;
  return true;
}

void group_table_clear(GroupTable *table) {
  for (size_t i = 0; table->endings && i < table->job->count; i++) {
    json_writer_free(&table->endings[i]);
  }
  free(table->endings);
  free(table->observations);
  free(table->fields);
  free(table->final_fields);
}

bool group_table_check_size(const GroupTable *table, Error *error) {
  JsonWriter sample = {0};
  const FieldList *lists[] = {table->fields, table->final_fields};
  for (size_t i = 0; i < 2; i++) {
    if (lists[i]) {
      fields_write(&sample, lists[i], simulation_at(table, 0));
    }
  }
  size_t numbers = (table->of_step ? 2 : 1) * table->width;
  size_t bytes = table->job->count * (sample.length + numbers * (table->base64 ? 6 : 12));
  json_writer_free(&sample);
  return bytes <= GROUP_REPLY_BYTES_MAX ||
         FAIL(error, ERROR_LIMIT, "",
              "the reply could reach %zu MiB, and the limit is %d; ask for base64, or for fewer "
              "fields or members",
              (bytes >> 20) + 1, GROUP_REPLY_BYTES_MAX >> 20);
}

static double cost_of(const GroupTable *table, const FieldList *fields) {
  return fields ? fields_cost(fields, simulation_at(table, 0)) : 0;
}

double group_table_check_cost(const GroupTable *table) {
  return cost_of(table, table->fields) + cost_of(table, table->final_fields);
}

double group_table_row_cost(const GroupTable *table) {
  return row_overhead + (double)table->width / 4;
}

static double numbers_cost(const GroupTable *table) {
  return (double)table->width * (table->base64 ? encoding_cost : printing_cost);
}

double group_table_writing_cost(const GroupTable *table) {
  return (double)table->job->count * (numbers_cost(table) + cost_of(table, table->fields));
}

typedef struct {
  Sink sink;
  float *values;
} ObservationSink;

static void copy_values(Sink *sink, const float *values, size_t count) {
  memcpy(((ObservationSink *)sink)->values, values, count * sizeof *values);
}

static void observe(const GroupTable *table, size_t index, float *rows) {
  const Simulation *simulation = simulation_at(table, index);
  ObservationSink sink = {.sink.reals = copy_values};
  sink.values = rows + index * table->width;
  simulation->shared->observation->write(&sink.sink, simulation->model, simulation->state);
}

void group_table_note_observation(GroupTable *table, size_t index) {
  observe(table, index, table->observations);
}

static bool has_ended(const GroupTable *table, size_t index) {
  return table->terminated[index] || table->truncated[index];
}

void group_table_note_step(GroupTable *table, size_t index, double reward, bool is_out_of_steps,
                           TimeBudget *time_budget) {
  const Simulation *simulation = simulation_at(table, index);
  table->rewards[index] = (float)reward;
  table->terminated[index] = simulation->state->status == EPISODE_TERMINATED;
  table->truncated[index] = simulation->state->status == EPISODE_TRUNCATED || is_out_of_steps;
  if (!has_ended(table, index)) {
    return;
  }
  observe(table, index, table->final_observations);
  if (table->endings) {
    JsonWriter *ending = &table->endings[index];
    json_open_object(ending);
    json_integer(json_at(ending, "member"), (int64_t)index);
    json_integer(json_at(ending, "tick"), simulation->at.tick);
    fields_write(ending, table->final_fields, simulation);
    json_close_object(ending);
    time_budget->left -= cost_per_byte * (double)ending->length;
  }
}

typedef enum {
  COLUMN_OBSERVATIONS,
  COLUMN_REWARDS,
  COLUMN_TERMINATED,
  COLUMN_TRUNCATED,
  COLUMN_FINAL_OBSERVATIONS,
  COLUMN_FINAL_FIELDS,
  COLUMN_TICK,
  COLUMN_FIRST_FIELD,
} Column;

// NULL if the reply does not have it.
static const char *column_name(const GroupTable *table) {
  static const char *const names[] = {"observations", "rewards", "terminated", "truncated",
                                      "final_observations"};
  switch (table->column) {
  case COLUMN_FINAL_FIELDS:
    return table->endings ? "final_fields" : NULL;
  case COLUMN_TICK:
    return table->with_ticks ? "tick" : NULL;
  default:
    if (table->column >= COLUMN_FIRST_FIELD) {
      return field_name(&table->fields->items[table->column - COLUMN_FIRST_FIELD]);
    }
    return table->of_step || table->column == COLUMN_OBSERVATIONS ? names[table->column] : NULL;
  }
}

static void write_cell(const GroupTable *table, JsonWriter *result) {
  size_t row = table->row;
  size_t width = table->width;
  switch (table->column) {
  case COLUMN_OBSERVATIONS:
    json_floats(result, table->observations + row * width, width);
    break;
  case COLUMN_REWARDS:
    json_float(result, table->rewards[row]);
    break;
  case COLUMN_TERMINATED:
    json_boolean(result, table->terminated[row]);
    break;
  case COLUMN_TRUNCATED:
    json_boolean(result, table->truncated[row]);
    break;
  case COLUMN_FINAL_OBSERVATIONS:
    if (has_ended(table, row)) {
      json_floats(result, table->final_observations + row * width, width);
    } else {
      json_null(result);
    }
    break;
  case COLUMN_FINAL_FIELDS:
    result->failed |= table->endings[row].failed;
    if (table->endings[row].length > 0) {
      json_raw(result, table->endings[row].text, table->endings[row].length);
    }
    break;
  case COLUMN_TICK:
    json_integer(result, simulation_at(table, row)->at.tick);
    break;
  default:
    field_write(result, &table->fields->items[table->column - COLUMN_FIRST_FIELD],
                simulation_at(table, row));
  }
}

// Closes the gaps between the final observations, and returns how many there are.
static size_t pack_final_observations(GroupTable *table) {
  size_t packed = 0;
  for (size_t row = 0; row < table->job->count; row++) {
    if (has_ended(table, row)) {
      memmove(table->final_observations + packed++ * table->width,
              table->final_observations + row * table->width, table->width * sizeof(float));
    }
  }
  return packed;
}

static void encode_column(GroupTable *table, JsonWriter *result) {
  size_t count = table->job->count;
  size_t row_bytes = table->width * sizeof(float);
  switch (table->column) {
  case COLUMN_OBSERVATIONS:
    json_base64(result, table->observations, count * row_bytes);
    break;
  case COLUMN_REWARDS:
    json_base64(result, table->rewards, count * sizeof(float));
    break;
  case COLUMN_FINAL_OBSERVATIONS:
    json_base64(result, table->final_observations, pack_final_observations(table) * row_bytes);
    break;
  default:
    json_base64(result, table->column == COLUMN_TERMINATED ? table->terminated : table->truncated,
                count);
  }
}

// Returns false, having written nothing, unless the column is of a field that can be packed.
static bool pack_field(const GroupTable *table, JsonWriter *result, TimeBudget *time_budget) {
  if (!table->packs_fields || table->column < COLUMN_FIRST_FIELD || table->row > 0) {
    return false;
  }
  const ObservedField *field = &table->fields->items[table->column - COLUMN_FIRST_FIELD];
  size_t count = table->job->count;
  float first[PACKED_WIDTH_MAX];
  size_t width = field_read_reals(field, simulation_at(table, 0), first, PACKED_WIDTH_MAX);
  float *values = width > 0 ? malloc(count * width * sizeof *values) : NULL;
  bool is_even = values != NULL;
  for (size_t i = 0; is_even && i < count; i++) {
    is_even = field_read_reals(field, simulation_at(table, i), values + i * width, width) == width;
  }
  if (is_even) {
    json_base64(json_at(result, field_name(field)), values, count * width * sizeof *values);
    time_budget->left -= encoding_cost * (double)(count * width);
  }
  free(values);
  return is_even;
}

static Work write_cells(GroupTable *table, JsonWriter *result, TimeBudget *time_budget) {
  for (; table->row < table->job->count; table->row++) {
    size_t before = result->length;
    write_cell(table, result);
    time_budget->left -= cost_per_byte * (double)(result->length - before);
    if (time_budget_is_spent(time_budget) && table->row + 1 < table->job->count) {
      table->row++;
      return WORK_UNFINISHED;
    }
  }
  table->row = 0;
  json_close_list(result);
  return WORK_DONE;
}

Work group_table_write(GroupTable *table, JsonWriter *result, TimeBudget *time_budget) {
  size_t columns = COLUMN_FIRST_FIELD + (table->fields ? table->fields->count : 0);
  for (; table->column < columns; table->column++) {
    const char *name = column_name(table);
    if (name && table->base64 && table->column <= COLUMN_FINAL_OBSERVATIONS) {
      encode_column(table, json_at(result, name));
    } else if (name && !pack_field(table, result, time_budget)) {
      if (table->row == 0) {
        json_open_list(json_at(result, name));
      }
      if (write_cells(table, result, time_budget) == WORK_UNFINISHED) {
        return WORK_UNFINISHED;
      }
    }
  }
  return WORK_DONE;
}
