// Stands in for the rpc layer, and sends each message back as text: what the Autobahn suite needs
// of a server. Linked before that layer, it leaves the net layer itself untouched.
#include "methods.h"
#include "rpc/transport.h"

#include <stdlib.h>
#include <string.h>

struct RpcPeer {
  const RpcTransport *transport;
  void *link;
  JsonWriter message;
};

RpcPeer *rpc_peer_open(RpcService *service, const RpcTransport *transport, void *link,
                       const char *token) {
  (void)service, (void)token;
  RpcPeer *peer = malloc(sizeof *peer);
  if (peer) {
    *peer = (RpcPeer){transport, link};
  }
  return peer;
}

void rpc_peer_receive(RpcPeer *peer, const char *bytes, size_t size, uint64_t to_come, bool last) {
  (void)to_come;
  peer->message.needs_comma = false;
  json_raw(&peer->message, bytes, size);
  if (last) {
    char *room = peer->transport->room(peer->link, peer->message.length);
    if (room && peer->message.length) {
      memcpy(room, peer->message.text, peer->message.length);
    }
    json_writer_rewind(&peer->message);
  }
}

void rpc_peer_close(RpcPeer *peer) {
  json_writer_free(&peer->message);
  free(peer);
}

RpcStatus rpc_peer_status(const RpcPeer *peer) {
  (void)peer;
  return (RpcStatus){.trusted = true, .wants_input = true};
}

bool rpc_peer_take_turn(RpcPeer *peer) {
  (void)peer;
  return false;
}

void rpc_peer_drained(RpcPeer *peer) {
  (void)peer;
}

void rpc_peer_hang_up(RpcPeer *peer) {
  (void)peer;
}

// No peer is trusted.
static RpcMemory memory = {.untrusted.memory = &memory};

RpcPayer *rpc_peer_payer(const RpcPeer *peer) {
  (void)peer;
  return &memory.untrusted;
}

RpcPayer *rpc_untrusted_payer(RpcService *service) {
  (void)service;
  return &memory.untrusted;
}

void rpc_write_refusal(const RpcService *service, JsonWriter *writer, const char *kind,
                       const char *message) {
  (void)service, (void)kind;
  json_string(writer, message);
}

RpcService *methods_create_service(Server *server) {
  return (RpcService *)server;
}

void rpc_service_destroy(RpcService *service) {
  (void)service;
}

// NOLINTNEXTLINE(readability-non-const-parameter): its type is NetResource's
char *methods_make_metrics(void *server, RpcPeer *peer, size_t *size) {
  (void)server, (void)peer, (void)size;
  return NULL;
}
