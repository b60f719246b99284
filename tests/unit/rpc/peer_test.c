// What handlers and transports may rely on that no client can see. tests/e2e covers the rest.
#include "rpc/transport.h"
#include "suite.h"

#include <string.h>

#define ERRORS                                                                                     \
  "\"components\":{\"errors\":{\"parse_error\":{\"code\":1},\"invalid_request\":{\"code\":2},"     \
  "\"method_not_found\":{\"code\":3},\"invalid_params\":{\"code\":4},\"limit\":{\"code\":5},"      \
  "\"unauthorized\":{\"code\":6},\"internal_error\":{\"code\":7}}}"
#define DOCUMENT(params)                                                                           \
  "{\"n\":{\"name\":\"n\",\"schema\":{}},"                                                         \
  "\"methods\":[{\"name\":\"m\",\"params\":[" params "]}]," ERRORS "}"

static const char request[] =
    "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"m\",\"params\":{\"n\":5}}";

static struct Rig {
  RpcService *service;
  RpcPeer *peer;
  RpcCall *call;
  int calls, closings;
  bool can_offload;
  void (*work)(void *), (*done)(void *);
  void *argument;
  char sent[1024];
} rig;

static bool opened(void *context, RpcPeer *peer, const char *token) {
  (void)context;
  rpc_peer_trust(peer, NULL);
  return token;
}

static void closed(void *context, RpcPeer *peer) {
  (void)context, (void)peer;
  rig.closings++;
}

static void called(void *context, RpcCall *call, const void *method) {
  (void)context, (void)method;
  rig.call = call;
  rig.calls++;
}

static bool offload(void *context, RpcPeer *peer, void (*work)(void *), void (*done)(void *),
                    void *argument) {
  (void)context, (void)peer;
  ck_assert_int_eq(rig.closings, 0);
  rig.work = work;
  rig.done = done;
  rig.argument = argument;
  return rig.can_offload;
}

static char *room(void *link, size_t length) {
  (void)link, (void)length;
  return strchr(rig.sent, '\0');
}

static size_t backlog(const void *link) {
  (void)link;
  return 0;
}

static void wake(void *link) {
  (void)link;
  ck_assert_int_eq(rig.closings, 0);
}

static const RpcTransport transport = {room, backlog, wake, true};

static RpcService *create(const char *document) {
  return rpc_service_create(document, strlen(document),
                            (RpcHandlers){NULL, opened, closed, NULL, called, offload});
}

// Sends the request, padded to `length`, and gives the peer a turn.
static void start(size_t length, bool can_offload) {
  rig = (struct Rig){create(DOCUMENT("{\"$ref\":\"#/n\"}")), .can_offload = can_offload};
  ck_assert(rpc_service_bind(rig.service, "m", "handler"));
  rig.peer = rpc_peer_open(rig.service, &transport, &rig, "token");
  rpc_peer_receive(rig.peer, request, strlen(request), 0, false);
  for (size_t i = strlen(request); i < length; i++) {
    rpc_peer_receive(rig.peer, " ", 1, 0, false);
  }
  rpc_peer_receive(rig.peer, NULL, 0, 0, true);
  ck_assert_int_eq(rig.calls, 0);
  rpc_peer_take_turn(rig.peer);
}

TEST(a_call_and_its_peer_outlive_the_connection) {
  start(20000, false);
  rpc_peer_close(rig.peer);
  ck_assert_int_eq(rig.closings, 1);
  ck_assert_int_eq(rpc_call_params(rig.call)->child->valueint, 5);
  ck_assert(!rpc_peer_takes_notifications(rpc_call_peer(rig.call)));
  rpc_notify(rig.peer, "note", "{}", 2);
  rpc_peer_dismiss(rig.peer, "gone already");
  rpc_succeed(rig.call);
  ck_assert_str_eq(rig.sent, "");
  rpc_service_destroy(rig.service);
}

TEST(a_peer_may_close_while_another_thread_reads_its_message) {
  start(20000, true);
  rpc_peer_close(rig.peer);
  rig.work(rig.argument);
  rig.done(rig.argument);
  ck_assert_int_eq(rig.calls, 0);
  rpc_service_destroy(rig.service);
}

TEST(a_failure_drops_the_result_and_an_undeclared_kind_is_internal) {
  start(0, false);
  json_open_list(rpc_result(rig.call));
  rpc_fail(rig.call, "surprise", "", "why", NULL);
  ck_assert_str_eq(rig.sent, "{\"jsonrpc\":\"2.0\",\"id\":1,\"error\":{\"code\":7,"
                             "\"message\":\"why\",\"data\":{\"kind\":\"internal_error\"}}}");
  rpc_peer_close(rig.peer);
  rpc_service_destroy(rig.service);
}

TEST(a_result_cut_short_by_lack_of_memory_is_never_sent) {
  start(0, false);
  json_open_list(rpc_result(rig.call));
  rpc_result(rig.call)->failed = true;
  rpc_succeed(rig.call);
  ck_assert_ptr_nonnull(strstr(rig.sent, "internal_error"));
  rpc_peer_close(rig.peer);
  rpc_service_destroy(rig.service);
}

TEST(a_refused_peer_is_never_closed) {
  rig = (struct Rig){create(DOCUMENT(""))};
  ck_assert(!rpc_service_bind(rig.service, "other", "handler"));
  ck_assert_ptr_null(rpc_peer_open(rig.service, &transport, &rig, NULL));
  ck_assert_int_eq(rig.closings, 0);
  rpc_service_destroy(rig.service);
}

TEST(an_unsound_document_is_refused) {
  ck_assert_ptr_null(create("{"));
  ck_assert_ptr_null(create("{\"methods\":[]}"));
  ck_assert_ptr_null(create(DOCUMENT("{\"name\":\"a\"}")));
  ck_assert_ptr_null(create(DOCUMENT("{\"$ref\":\"#/n\"},{\"$ref\":\"#/n\"}")));
  ck_assert_ptr_null(create(DOCUMENT("{\"name\":\"a\",\"schema\":{\"pattern\":\"x\"}}")));
}
