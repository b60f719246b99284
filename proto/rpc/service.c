#include "rpc/state.h"

#include <stdlib.h>

RpcService *rpc_service_create(const char *openrpc, size_t length, RpcHandlers handlers) {
  RpcService *service = calloc(1, sizeof *service);
  if (!service) {
    return NULL;
  }
  service->handlers = handlers;
  rpc_memory_start(&service->memory, handlers.quota);
  if (!catalog_load(&service->catalog, openrpc, length)) {
    rpc_service_destroy(service);
    return NULL;
  }
  return service;
}

void rpc_service_destroy(RpcService *service) {
  if (service) {
    catalog_free(&service->catalog);
    json_writer_free(&service->envelope);
    rpc_memory_clear(&service->memory);
    free(service);
  }
}

RpcPayer *rpc_untrusted_payer(RpcService *service) {
  return &service->memory.untrusted;
}

bool rpc_service_bind(RpcService *service, const char *name, const void *method) {
  Method *found = catalog_find(&service->catalog, name);
  if (found) {
    found->handler = method;
  }
  return found;
}
