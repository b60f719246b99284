// experiment.start, status, cancel, resume, list, delete and specs.
#include "api/experiment.h"

#include "api/methods.h"
#include "api/rule_lookup.h"
#include "api/things.h"
#include "codec/identifier.h"
#include "experiments/plan_read.h"
#include "experiments/spec.h"

static bool may_see(const Request *request, const Experiment *experiment) {
  Thing thing = thing_of_experiment(experiment);
  return access_can_see(request->api->access, request->caller, &thing);
}

static void write_status(const Request *request, const Experiment *experiment) {
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  experiment_write_status(result, experiment);
  write_owner(request, experiment->entry.owner);
  json_close_object(result);
}

Experiment *experiment_named(const Request *request) {
  uint64_t id = 0;
  return hex_read(param_text(request, "experiment"), &id)
             ? catalogue_find(request->api->catalogue, (int64_t)id)
             : NULL;
}

// Like find_entry, but one that is damaged will do.
static Experiment *find_any_entry(const Request *request) {
  Experiment *experiment = experiment_named(request);
  Error error;
  if (experiment) {
    Thing thing = thing_of_experiment(experiment);
    if (request_check(request, &thing, &error)) {
      return experiment;
    }
  } else {
    no_such_thing(THING_EXPERIMENT, param_text(request, "experiment"), &error);
  }
  request_end(request, &error);
  return NULL;
}

Experiment *find_entry(const Request *request) {
  const Experiment *experiment = experiment_named(request);
  // Its owner is unknown, so whoever has its id is told of the damage.
  if (experiment && experiment->damaged) {
    request_end(request, &(Error){ERROR_STORAGE, "", "the experiment's " ENTRY_FILE " is damaged"});
    return NULL;
  }
  return find_any_entry(request);
}

static cJSON *read_spec(const Request *request, Error *error) {
  const char *name = param_text(request, "name");
  const cJSON *given = json_member(request->params, "spec");
  if (!name == !given) {
    error_set(error, ERROR_INVALID, "spec", "give a built-in experiment's name or a spec");
    return NULL;
  }
  cJSON *spec = name ? spec_builtin(name, error) : cJSON_Duplicate(given, true);
  if (!spec && !name) {
    (void)FAIL_NO_MEMORY(error);
  }
  return spec;
}

static bool apply_params(const Request *request, cJSON *spec, Error *error) {
  for (const char *const *key = (const char *const[]){"trials", "seed", "map", "schedule", NULL};
       *key; key++) {
    const cJSON *value = json_member(request->params, *key);
    if (value && !spec_replace(spec, *key, cJSON_Duplicate(value, true), error)) {
      return false;
    }
  }
  const cJSON *params = json_member(request->params, "params");
  const cJSON *value = NULL;
  cJSON_ArrayForEach (value, params) {
    if (!spec_set_parameter(spec, value->string, cJSON_Duplicate(value, true), error)) {
      return false;
    }
  }
  return true;
}

// Sets `*map` if the spec names a stored one, which the plan then carries whole.
static bool find_stored_map(const Request *request, const cJSON *spec, Map **map, Error *error) {
  const char *name = json_text(spec, "map");
  if (!name) {
    return true;
  }
  Map *builtin = map_builtin(name, error);
  Map *found = request_find_map(request, name, error);
  if (found == builtin) {
    map_release(found);
  } else {
    *map = found;
  }
  map_release(builtin);
  return found != NULL;
}

Plan *plan_of_request(const Request *request, Error *error) {
  cJSON *spec = read_spec(request, error);
  Map *map = NULL;
  if (!spec || !apply_params(request, spec, error) ||
      !find_stored_map(request, spec, &map, error)) {
    cJSON_Delete(spec);
    return NULL;
  }
  Plan *plan = plan_read_finding(spec, map, &(RuleFinder){request_find_rule, request}, error);
  map_release(map);
  return plan;
}

// A call that ends when the catalogue has done its part.
typedef struct {
  Waiter waiter;
  Request request;
  Task task;
  Plan *plan;
  Error error;
} CatalogueCall;

static void end_call(Waiter *waiter, const Experiment *experiment, const Error *error) {
  CatalogueCall *call = CONTAINER_OF(waiter, CatalogueCall, waiter);
  if (experiment && !error) {
    write_status(&call->request, experiment);
  }
  request_end(&call->request, error);
  free(call);
}

static void end_with_status(Waiter *waiter, const Experiment *experiment, const Error *error) {
  static const Error deleted = {ERROR_NOT_FOUND, "experiment", "the experiment has been deleted"};
  end_call(waiter, experiment, experiment || error ? error : &deleted);
}

static CatalogueCall *begin_call(const Request *request, bool gives_status) {
  CatalogueCall *call = request_allocate(request, sizeof *call);
  if (call) {
    call->waiter.wake = gives_status ? end_with_status : end_call;
    call->request = *request;
  }
  return call;
}

static Work read_plan(Task *task, TimeBudget *time_budget, Error *error) {
  (void)time_budget;
  CatalogueCall *call = CONTAINER_OF(task, CatalogueCall, task);
  call->plan = plan_of_request(&call->request, error);
  return call->plan ? WORK_DONE : WORK_FAILED;
}

static void add_plan(Task *task, const Error *error) {
  CatalogueCall *call = CONTAINER_OF(task, CatalogueCall, task);
  if (error) {
    end_call(&call->waiter, NULL, error);
  } else {
    catalogue_add(call->request.api->catalogue, call->plan, call->request.account, &call->waiter);
  }
}

static void start_experiment(const Request *request) {
  CatalogueCall *call = begin_call(request, true);
  if (call) {
    call->task = (Task){read_plan, add_plan, PRIORITY_CALL, request->caller.user, &call->error};
    scheduler_submit(request->api->sessions->scheduler, &call->task);
  }
}

static void give_status(const Request *request) {
  const Experiment *experiment = find_entry(request);
  if (experiment) {
    write_status(request, experiment);
    request_end(request, NULL);
  }
}

static void cancel_experiment(const Request *request) {
  Experiment *experiment = find_entry(request);
  CatalogueCall *call = experiment ? begin_call(request, true) : NULL;
  if (call) {
    experiment_cancel(experiment, &call->waiter);
  }
}

static void resume_experiment(const Request *request) {
  Experiment *experiment = find_entry(request);
  CatalogueCall *call = experiment ? begin_call(request, true) : NULL;
  if (call) {
    catalogue_resume(request->api->catalogue, experiment, &call->waiter);
  }
}

static void delete_experiment(const Request *request) {
  Experiment *experiment = find_any_entry(request);
  CatalogueCall *call = experiment ? begin_call(request, false) : NULL;
  if (call) {
    Thing thing = thing_of_experiment(experiment);
    access_forget(request->api->access, &thing);
    experiment_delete(experiment, &call->waiter);
  }
}

static void list_experiments(const Request *request) {
  int64_t below = 0;
  Error error;
  if (!param_page_start(request, &below, &error)) {
    request_end(request, &error);
    return;
  }
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  json_open_list(json_at(result, "experiments"));
  int64_t room = param_integer(request, "limit", 100);
  const Experiment *experiment = NULL;
  while ((experiment = catalogue_next(request->api->catalogue, experiment))) {
    if (experiment->id < below && may_see(request, experiment)) {
      if (room-- == 0) {
        break;
      }
      write_status(request, experiment);
      below = experiment->id;
    }
  }
  json_close_list(result);
  Hex last = hex_of((uint64_t)below);
  json_string(json_at(result, "next"), experiment ? last.text : NULL);
  json_close_object(result);
  request_end(request, NULL);
}

static void give_specs(const Request *request) {
  JsonWriter *result = rpc_result(request->call);
  json_open_object(result);
  json_open_list(json_at(result, "specs"));
  for (size_t i = 0; spec_builtin_name(i); i++) {
    Error impossible;
    const char *text = spec_builtin_text(spec_builtin_name(i), &impossible);
    json_raw(result, text, strlen(text));
  }
  json_close_list(result);
  json_close_object(result);
  request_end(request, NULL);
}

const Method experiment_methods[] = {
    {"experiment.start", start_experiment},   {"experiment.status", give_status, ALLOW_GUESTS},
    {"experiment.cancel", cancel_experiment}, {"experiment.resume", resume_experiment},
    {"experiment.delete", delete_experiment}, {"experiment.list", list_experiments},
    {"experiment.specs", give_specs},         {0},
};
