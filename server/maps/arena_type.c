// The arena's maps, to and from hebbd's JSON, and its own fields as a table.
#include "arena/arena.h"
#include "maps/draft.h"
#include "json/reader.h"

#include <stdlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "base64 readings are copied as they are");

static float *read_list(const cJSON *list, size_t *size) {
  *size = (size_t)cJSON_GetArraySize(list) * sizeof(float);
  float *readings = calloc(1, *size + 1);
  size_t count = 0;
  for (const cJSON *item = list->child; readings && item; item = item->next) {
    readings[count++] = (float)item->valuedouble;
  }
  return readings;
}

static bool read_values(ArenaField *field, const cJSON *values, const char *sense, Error *error) {
  size_t size = 0;
  field->values =
      cJSON_IsArray(values) ? read_list(values, &size) : json_read_base64(values, &size);
  if (!field->values) {
    return cJSON_IsArray(values) ? FAIL_NO_MEMORY(error)
                                 : FAIL(error, ERROR_INVALID, "", "%s.values is not base64", sense);
  }
  if (size != field_size(field) * sizeof(float)) {
    return FAIL(error, ERROR_INVALID, "",
                "%s.values holds %.15g numbers, but rows x columns x headings is %zu", sense,
                (double)size / sizeof(float), field_size(field));
  }
  for (size_t i = 0; i < field_size(field); i++) {
    field->values[i] = stored_number((double)field->values[i]);
    if (!(fabsf(field->values[i]) <= MAP_NUMBER_MAX)) {
      return FAIL(error, ERROR_INVALID, "", "%s.values[%zu] must be a finite number from -%d to %d",
                  sense, i, MAP_NUMBER_MAX, MAP_NUMBER_MAX);
    }
  }
  return true;
}

static double number_at(const cJSON *object, const char *key) {
  return json_member(object, key)->valuedouble;
}

static bool read_field(ArenaField *field, const cJSON *map, const char *sense, Error *error) {
  const cJSON *object = json_member(map, sense);
  *field = (ArenaField){
      .left = stored_number(number_at(object, "left")),
      .bottom = stored_number(number_at(object, "bottom")),
      .right = stored_number(number_at(object, "right")),
      .top = stored_number(number_at(object, "top")),
      .columns = (size_t)number_at(object, "columns"),
      .rows = (size_t)number_at(object, "rows"),
      .headings = (size_t)number_at(object, "headings"),
  };
  if (field->right - field->left < MAP_ARENA_SIDE_MIN ||
      field->top - field->bottom < MAP_ARENA_SIDE_MIN) {
    return FAIL(
        error, ERROR_INVALID, "",
        "in %s, right must be greater than left, and top greater than bottom, by at least %g",
        sense, (double)MAP_ARENA_SIDE_MIN);
  }
  double count = (double)field->columns * (double)field->rows * (double)field->headings;
  if (count > ARENA_READINGS_MAX) {
    return FAIL(error, ERROR_LIMIT, "",
                "in %s, rows x columns x headings is %.15g, past the limit of %d", sense, count,
                ARENA_READINGS_MAX);
  }
  return read_values(field, json_member(object, "values"), sense, error);
}

static bool read_members(void *data, const cJSON *object, Error *error) {
  ArenaMap *arena = data;
  return read_field(&arena->light, object, "light", error) &&
         read_field(&arena->sound, object, "sound", error);
}

static void write_field(JsonWriter *writer, const ArenaField *field) {
  json_open_object(writer);
  json_float(json_at(writer, "left"), field->left);
  json_float(json_at(writer, "bottom"), field->bottom);
  json_float(json_at(writer, "right"), field->right);
  json_float(json_at(writer, "top"), field->top);
  json_integer(json_at(writer, "columns"), (int64_t)field->columns);
  json_integer(json_at(writer, "rows"), (int64_t)field->rows);
  json_integer(json_at(writer, "headings"), (int64_t)field->headings);
  json_base64(json_at(writer, "values"), field->values, field_size(field) * sizeof(float));
  json_close_object(writer);
}

static void write_members(JsonWriter *writer, const void *data) {
  const ArenaMap *arena = data;
  write_field(json_at(writer, "light"), &arena->light);
  write_field(json_at(writer, "sound"), &arena->sound);
}

static size_t count_bytes(const void *data) {
  const ArenaMap *arena = data;
  return (field_size(&arena->light) + field_size(&arena->sound)) * sizeof(float);
}

static void clear(void *data) {
  ArenaMap *arena = data;
  free(arena->light.values);
  free(arena->sound.values);
}

// A square lattice around the start cells. Lengths are millimetres.
typedef struct {
  int spacing;
  int headings; // 0 for the sound, which is the same at all
} Survey;

enum { SURVEY_CENTER_Y = -750, SURVEY_REACH = 1500 };

// Five digits are more than a sensor gives.
static void write_place(FILE *stream, const Spec *spec, double x, double y, int headings) {
  ArenaReading reading;
  for (int i = 0; i < headings; i++) {
    Pose pose = stored_pose(x, y, 2 * M_PI * i / headings);
    arena_readings(spec, &pose, 1, &reading);
    fprintf(stream, "%g,%g,%g,%.5g,\n", x, y, 360.0 * i / headings, (double)reading.light);
  }
  if (headings == 0) {
    arena_readings(spec, &(Pose){(float)x, (float)y}, 1, &reading);
    fprintf(stream, "%g,%g,,,%.5g\n", x, y, (double)reading.sound);
  }
}

static void write_survey(FILE *stream, const Spec *spec, Survey survey) {
  for (int y = -SURVEY_REACH; y <= SURVEY_REACH; y += survey.spacing) {
    for (int x = -SURVEY_REACH; x <= SURVEY_REACH; x += survey.spacing) {
      write_place(stream, spec, x / 1000.0, (SURVEY_CENTER_Y + y) / 1000.0, survey.headings);
    }
  }
}

// The noiseless light and sound. The sound's ripple needs close places and the light's narrow view
// many headings, so each has rows of its own.
static bool export_fields(FILE *stream, const Spec *spec, Error *error) {
  (void)error;
  fputs("x,y,heading_deg,light,sound\n", stream);
  write_survey(stream, spec, (Survey){.spacing = 25, .headings = 72});
  write_survey(stream, spec, (Survey){.spacing = 5});
  return true;
}

const MapType arena_map_type = {
    .size = sizeof(ArenaMap),
    .own_members = (const char *const[]){"light", "sound", NULL},
    .read_members = read_members,
    .write_members = write_members,
    .bytes = count_bytes,
    .clear = clear,
    .export_procedural = export_fields,
};
