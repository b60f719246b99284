// rule.put, check, get, list, delete and names.
#include "api/documents.h"
#include "api/methods.h"
#include "api/rule_lookup.h"
#include "api/rule_names.h"
#include "api/things.h"
#include "sessions/rule_check.h"

static void list_library(NameVisitor visitor) {
  for (size_t i = 0; library_rule_name(i); i++) {
    visitor.visit(visitor.context, &(Thing){THING_RULE, NOBODY, .name = library_rule_name(i)},
                  RULE_WORLD);
  }
}

static const DocumentKind rules = {THING_RULE, is_builtin_controller, list_library};

typedef struct {
  DocumentTask document;
  RuleCheck check;
} RuleTask;

static void clear_rule(CallTask *task) {
  rule_check_clear(&((RuleTask *)task)->check);
}

// Leaves `*map` NULL if the call names neither a world nor a map.
static bool read_place(const Request *request, Map **map, Error *error) {
  const char *word = param_text(request, "world");
  const World *world = word ? world_named(word, error) : NULL;
  if (word && !world) {
    return false;
  }
  if (!world && !json_member(request->params, "map")) {
    return true;
  }
  const char *name = NULL;
  *map = request_read_map(request, world, &name, error);
  return *map && (!world || map_check_world(*map, world, error));
}

// Takes `rule` over. NULL stands for a lack of memory.
static bool compile(CallTask *task, cJSON *rule, Error *error) {
  const Request *request = &task->request;
  if (!rule) {
    return FAIL_NO_MEMORY(error);
  }
  Map *map = NULL;
  bool passed =
      read_place(request, &map, error) &&
      rule_check(&((RuleTask *)task)->check, rule, map, json_member(request->params, "params"),
                 request->api->sessions->accounts.simd, error);
  map_release(map);
  cJSON_Delete(rule);
  return passed;
}

static bool prepare_put(CallTask *task, Error *error) {
  RuleTask *put = (RuleTask *)task;
  const Request *request = &task->request;
  if (!document_check_name(&put->document, error)) {
    return false;
  }
  if (!compile(task, rule_json(param_text(request, "source"), param_text(request, "original")),
               error)) {
    if (is_fault_of_rule(error)) {
      strcpy(error->field, "source");
    }
    return false;
  }
  const SharedRule *rule = put->check.recipe.spec.rule;
  put->document.document = (Document){rule->digest, RULE_WORLD, rule->json};
  return true;
}

static void put_rule(const Request *request) {
  static const CallTaskKind kind = {sizeof(RuleTask), prepare_put, document_store, document_reply,
                                    clear_rule};
  document_put(request, &rules, &kind);
}

// The library's rule or the stored one, as {"source": TEXT}, for the caller to delete.
static cJSON *find_named(const Request *request, Thing *thing, Error *error) {
  const char *name = param_text(request, "name");
  const char *source = library_rule_source(name);
  NameEntry entry = {0};
  *thing = (Thing){THING_RULE, NOBODY, .name = name};
  if (!source && !document_find(request, THING_RULE, thing, &entry, error)) {
    fail_on_name(error);
    return NULL;
  }
  if (!source && !entry.json) {
    no_such_thing(THING_RULE, name, error);
    fail_on_name(error);
    return NULL;
  }
  cJSON *rule = entry.json ? json_parse(entry.json, strlen(entry.json), &(JsonFault){0})
                           : rule_json(source, NULL);
  free(entry.json);
  if (!rule) {
    (void)FAIL_NO_MEMORY(error);
  }
  return rule;
}

static bool check(CallTask *task, Error *error) {
  const Request *request = &task->request;
  const char *source = param_text(request, "source");
  if (!source == !param_text(request, "name")) {
    return FAIL(error, ERROR_INVALID, "source", "give a rule's source or its name");
  }
  Thing thing;
  cJSON *rule = source ? rule_json(source, NULL) : find_named(request, &thing, error);
  if (!rule && !source) {
    return false;
  }
  if (compile(task, rule, error)) {
    rule_check_write(rpc_result(request->call), &((RuleTask *)task)->check);
    return true;
  }
  if (is_fault_of_rule(error)) {
    rule_check_write_fault(rpc_result(request->call), error);
    return true;
  }
  return false;
}

static void check_rule(const Request *request) {
  static const CallTaskKind kind = {sizeof(RuleTask), check, .clear = clear_rule};
  call_task_start(request, &kind);
}

static bool write_named(CallTask *task, Error *error) {
  const Request *request = &task->request;
  JsonWriter *result = rpc_result(request->call);
  Thing thing;
  cJSON *rule = find_named(request, &thing, error);
  if (!rule) {
    return false;
  }
  json_open_object(result);
  document_write_names(request, &thing, RULE_WORLD);
  json_string(json_at(result, "source"), json_text(rule, "source"));
  json_string(json_at(result, "original"), json_text(rule, "original"));
  json_close_object(result);
  cJSON_Delete(rule);
  return true;
}

static void get_rule(const Request *request) {
  static const CallTaskKind kind = {sizeof(CallTask), write_named};
  call_task_start(request, &kind);
}

static void list_rules(const Request *request) {
  document_list(request, &rules);
}

static void delete_rule(const Request *request) {
  document_delete(request, &rules);
}

const Method rule_methods[] = {
    {"rule.put", put_rule},
    {"rule.check", check_rule, ALLOW_SHARED},
    {"rule.get", get_rule, ALLOW_GUESTS},
    {"rule.list", list_rules},
    {"rule.delete", delete_rule},
    {"rule.names", give_rule_names},
    {0},
};
