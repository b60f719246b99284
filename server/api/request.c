#include "api/request.h"

void request_end(const Request *request, const Error *error) {
  if (error) {
    rpc_fail(request->call, error_kind_word(error->kind), error->field, error->message, NULL);
    return;
  }
  JsonWriter *result = rpc_result(request->call);
  if (!result->needs_comma) {
    json_open_object(result);
    json_close_object(result);
  }
  rpc_succeed(request->call);
}

void *request_allocate(const Request *request, size_t size) {
  void *memory = calloc(1, size);
  if (!memory) {
    Error error;
    (void)FAIL_NO_MEMORY(&error);
    request_end(request, &error);
  }
  return memory;
}
