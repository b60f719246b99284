// Every file of handlers has one table, which ends with a row of zeros.
#pragma once

#include "api/request.h"

#define METHOD_TABLES(X)                                                                           \
  X(server_methods)                                                                                \
  X(session_create_methods)                                                                        \
  X(session_step_methods)                                                                          \
  X(session_control_methods)                                                                       \
  X(session_past_methods)                                                                          \
  X(session_list_methods)                                                                          \
  X(session_watch_methods)                                                                         \
  X(group_create_methods)                                                                          \
  X(group_step_methods)                                                                            \
  X(group_list_methods)                                                                            \
  X(population_methods)                                                                            \
  X(experiment_methods)                                                                            \
  X(experiment_result_methods)                                                                     \
  X(user_methods)                                                                                  \
  X(user_import_methods)                                                                           \
  X(user_remove_methods)                                                                           \
  X(share_methods)                                                                                 \
  X(rule_methods)                                                                                  \
  X(map_methods)

#define DECLARE_METHOD_TABLE(name) extern const Method name[];
METHOD_TABLES(DECLARE_METHOD_TABLE)
#undef DECLARE_METHOD_TABLE

extern const char openrpc_document[];
extern const size_t openrpc_document_size;
