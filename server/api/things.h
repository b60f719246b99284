// What calls name, as the access check knows it.
#pragma once

#include "api/request.h"
#include "sessions/groups.h"

static inline Thing thing_of_group(const Group *group) {
  return (Thing){THING_GROUP, group->row.owner, group->row.id};
}

static inline Thing thing_of_experiment(const Experiment *experiment) {
  return (Thing){THING_EXPERIMENT, experiment->entry.owner, experiment->id};
}

// On the loop. Looks for its group only if that could matter to the caller.
Thing thing_of_session(const Sessions *sessions, Caller caller, const SessionRow *row);

// A stored map or rule, whether or not it exists: the caller's "track", or another's "alice/track".
// Fails unless the method may be called on it. These three are safe on any thread.
bool request_name_document(const Request *request, ThingKind kind, const char *name, Thing *thing,
                           Error *error);
// A map, built in or stored, for the caller to hold. It may wait for the disk.
Map *request_find_map(const Request *request, const char *name, Error *error);
// The same of the parameter "map": a name, a map itself, or, if it is missing, the world's default.
// `*name` is NULL for a map given inline.
Map *request_read_map(const Request *request, const World *world, const char **name, Error *error);

// The recipe that the parameters "world", "map", "controller", "params" and "schedule" ask for.
bool request_read_recipe(const Request *request, Recipe *recipe, const char **map_name,
                         Error *error);

// The member "owner" of a reply.
void write_owner(const Request *request, int64_t owner);
