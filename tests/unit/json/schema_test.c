#include "quoted_json.h"
#include "suite.h"
#include "json/reader.h"
#include "json/schema.h"

#include <string.h>

static const char document[] =
    "{'wall':{'type':'array','items':{'type':'number'},'minItems':4,'maxItems':4},"
    " 'root':{'type':'object','additionalProperties':false,'required':['world'],'properties':{"
    "  'world':{'enum':['maze','arena'],'description':'Which one.'},"
    "  'ticks':{'type':'integer','minimum':1,'maximum':100},"
    "  'robot_speed':{'type':['number','null'],'exclusiveMinimum':0},"
    "  'name':{'type':'string','minLength':1,'maxLength':2},"
    "  'params':{'maxProperties':1,'additionalProperties':{'type':'boolean'}},"
    "  'parent':{'$ref':'#/root'},"
    "  'map':{'anyOf':[{'type':'string'},{'type':'object','properties':{"
    "    'walls':{'items':{'$ref':'#/wall'},'maxItems':2}}}]}}}}";

static const struct {
  const char *value, *field, *message;
  bool over_limit;
} cases[] = {
    {"{'world':'maze','ticks':1e2,'robot_speed':null,'name':'ロボ','map':{'walls':[[1,2,3,4]]}}"},
    {"{}", "world", "world is required"},
    {"{'wrold':'maze'}", "wrold", "wrold is not a known name; did you mean \"world\"?"},
    {"{'speed':1}", "speed", "speed is not a known name; did you mean \"robot_speed\"?"},
    {"{'world':'Arena'}", "world",
     "world must be one of [\"maze\",\"arena\"]; did you mean \"arena\"?"},
    {"{'ticks':1.5}", "ticks", "ticks must be a whole number, not 1.5"},
    {"{'ticks':0}", "ticks", "ticks must be at least 1, not 0"},
    {"{'ticks':101}", "ticks", "ticks must be at most 100, not 101"},
    {"{'robot_speed':0}", "robot_speed", "robot_speed must be more than 0, not 0"},
    {"{'robot_speed':'1'}", "robot_speed", "robot_speed must be a number or null, not a string"},
    {"{'name':''}", "name", "name must have at least 1 character, not 0"},
    {"{'name':'abc'}", "name", "name must have at most 2 characters, not 3", true},
    {"{'params':{'a':1}}", "params.a", "params.a must be true or false, not 1"},
    {"{'params':{'a':1,'b':1}}", "params", "params must have at most 1 member, not 2", true},
    {"{'parent':{'parent':{}}}", "parent.parent.world", "parent.parent.world is required"},
    {"{'map':true}", "map", "map must be an object or a string, not true"},
    {"{'map':{'walls':[[1,2,3,4],[1,2,3,4,5]]}}", "map.walls[1]",
     "map.walls[1] must have 4 items, not 5"},
    {"{'map':{'walls':[0,0,0]}}", "map.walls", "map.walls must have at most 2 items, not 3", true},
};

TEST_EACH(a_fault_names_its_field_and_cause, sizeof cases / sizeof *cases) {
  cJSON *schemas = parse(document);
  cJSON *value = parse(cases[_i].value);
  JsonSchema *schema = json_schema_compile(schemas, json_member(schemas, "root"));
  JsonFault fault;
  ck_assert(json_schema_check(schema, value, "", &fault) == !cases[_i].field);
  if (cases[_i].field) {
    ck_assert_str_eq(fault.field, cases[_i].field);
    ck_assert_str_eq(fault.message, cases[_i].message);
    ck_assert(fault.over_limit == cases[_i].over_limit);
  }
  json_schema_free(schema);
  cJSON_Delete(value);
  cJSON_Delete(schemas);
}

TEST(a_schema_that_would_go_unchecked_does_not_compile) {
  cJSON *schemas = parse("[{'pattern':'a'},{'items':{'oneOf':[]}},{'type':'float'},{'$ref':'#/no'},"
                         "{'$ref':'#','minimum':1},{'minimum':'1'},{'required':[1]},7]");
  const cJSON *schema;
  cJSON_ArrayForEach (schema, schemas) {
    ck_assert_ptr_null(json_schema_compile(schemas, schema));
  }
  cJSON_Delete(schemas);
}
