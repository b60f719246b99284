#include "net/exchange.h"
#include "net/origin.h"
#include "net/websocket.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// No frame-ancestors: notebooks show the page in a frame.
#define PAGE_HEADERS                                                                               \
  "Cache-Control: no-cache\r\n"                                                                    \
  "Vary: Accept-Encoding\r\n"                                                                      \
  "Referrer-Policy: same-origin\r\n"                                                               \
  "Content-Security-Policy: default-src 'self'; img-src 'self' data: blob:; "                      \
  "media-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'none'\r\n"

#define NO_STORE "Cache-Control: no-store\r\n"

static const char *header(const Exchange *exchange, HeadPart part) {
  const char *value = head_get(&exchange->head, part);
  return value ? value : "";
}

// A browser lets no page set X-Forwarded-Host on a WebSocket, nor on a request to a foreign origin.
static bool admit_origin(Exchange *exchange) {
  const char *origin = head_get(&exchange->head, HEAD_ORIGIN);
  if (!origin || origin_is_host(origin, header(exchange, HEAD_HOST)) ||
      origin_is_host(origin, header(exchange, HEAD_FORWARDED_HOST))) {
    return true;
  }
  if (origin_is_listed(origin, exchange->connection->net->options.origins)) {
    exchange->shared_origin = origin;
    return true;
  }
  char message[256];
  snprintf(message, sizeof message,
           "the origin %.120s is not allowed; the setting origin lists the sites that may call "
           "this daemon",
           origin);
  response_refuse(exchange, HTTP_STATUS_FORBIDDEN, NULL, message);
  return false;
}

// Other schemes, such as a proxy's Basic, are not meant for us.
static const char *bearer_token(const Exchange *exchange) {
  const char *value = head_get(&exchange->head, HEAD_AUTHORIZATION);
  return value && !strncasecmp(value, "Bearer ", 7) ? value + 7 + strspn(value + 7, " ") : NULL;
}

static bool open_peer(Exchange *exchange, const RpcTransport *transport) {
  Connection *connection = exchange->connection;
  Net *net = connection->net;
  if (net_is_full(net)) {
    char message[96];
    snprintf(message, sizeof message, "the server is at its limit of %zu connections",
             net->client_limit);
    exchange->is_last = true;
    response_refuse(exchange, HTTP_STATUS_SERVICE_UNAVAILABLE, "Retry-After: 1\r\n", message);
    return false;
  }
  const char *token = bearer_token(exchange);
  connection->peer = rpc_peer_open(net->options.service, transport, connection, token);
  if (!connection->peer) {
    response_refuse(exchange, HTTP_STATUS_UNAUTHORIZED, NULL,
                    token ? "the token is not valid" : "send \"Authorization: Bearer TOKEN\"");
    return false;
  }
  exchange->is_authenticated = rpc_peer_status(connection->peer).trusted;
  connection_set_untrusted(connection, !exchange->is_authenticated);
  return true;
}

static void start_post(Exchange *exchange) {
  if (!open_peer(exchange, exchange->transport)) {
    return;
  }
  RpcPeer *peer = exchange->connection->peer;
  if (exchange->parser.flags & F_CONTENTLENGTH) {
    rpc_peer_receive(peer, NULL, 0, exchange->parser.content_length, false);
  }
  static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
  if (!rpc_peer_status(peer).ending && exchange->parser.http_minor &&
      !strcasecmp(header(exchange, HEAD_EXPECT), "100-continue")) {
    char *room = connection_reserve(exchange->connection, sizeof go_on - 1);
    if (room) {
      memcpy(room, go_on, sizeof go_on - 1);
    }
  }
}

static void start_upgrade(Exchange *exchange) {
  enum { KEY_LENGTH = 24 };
  const char *key = header(exchange, HEAD_WEBSOCKET_KEY);
  if (strcmp(header(exchange, HEAD_WEBSOCKET_VERSION), "13") != 0) {
    response_refuse(exchange, HTTP_STATUS_UPGRADE_REQUIRED, "Sec-WebSocket-Version: 13\r\n",
                    "only version 13 of WebSocket is supported");
  } else if (strlen(key) != KEY_LENGTH || exchange->has_body || !exchange->parser.upgrade) {
    response_refuse(exchange, HTTP_STATUS_BAD_REQUEST, NULL,
                    "an upgrade needs a Sec-WebSocket-Key, \"Connection: Upgrade\" and no body");
  } else {
    exchange->is_upgrade = open_peer(exchange, &websocket_transport);
  }
}

static void route_rpc(Exchange *exchange) {
  unsigned method = exchange->parser.method;
  if (method == HTTP_POST) {
    start_post(exchange);
  } else if (method == HTTP_GET && !strcasecmp(header(exchange, HEAD_UPGRADE), "websocket")) {
    start_upgrade(exchange);
  } else if (method == HTTP_OPTIONS) {
    response_start(exchange, (Response){HTTP_STATUS_NO_CONTENT,
                                        .headers = "Allow: GET, POST, OPTIONS\r\n"
                                                   "Access-Control-Allow-Methods: POST\r\n"
                                                   "Access-Control-Allow-Headers: Authorization, "
                                                   "Content-Type\r\n"
                                                   "Access-Control-Max-Age: 600\r\n"});
  } else {
    response_refuse(exchange, HTTP_STATUS_METHOD_NOT_ALLOWED, "Allow: GET, POST, OPTIONS\r\n",
                    "/rpc takes a POST, or a GET that upgrades to WebSocket");
  }
}

static bool accepts_gzip(const Exchange *exchange) {
  const char *rest = strcasestr(header(exchange, HEAD_ACCEPT_ENCODING), "gzip");
  if (!rest) {
    return false;
  }
  rest += 4 + strspn(rest + 4, "; \t");
  return strncasecmp(rest, "q=", 2) != 0 || strtod(rest + 2, NULL) > 0;
}

static void serve_constant(Exchange *exchange, const NetResource *resource, uint64_t hash) {
  bool gzip = resource->gzip_body && accepts_gzip(exchange);
  char tag[32];
  snprintf(tag, sizeof tag, "\"%016" PRIx64 "%s\"", hash, gzip ? "-gzip" : "");
  const char *known = header(exchange, HEAD_IF_NONE_MATCH);
  bool is_known = strstr(known, tag) || !strcmp(known, "*");
  char headers[sizeof PAGE_HEADERS + 80];
  snprintf(headers, sizeof headers, PAGE_HEADERS "ETag: %s\r\n%s", tag,
           gzip && !is_known ? "Content-Encoding: gzip\r\n" : "");
  response_start(exchange, is_known
                               ? (Response){HTTP_STATUS_NOT_MODIFIED, .headers = headers}
                               : (Response){HTTP_STATUS_OK, resource->content_type,
                                            gzip ? resource->gzip_size : resource->size, headers,
                                            gzip ? resource->gzip_body : resource->body});
}

static void serve_made(Exchange *exchange, const NetResource *resource) {
  if (!open_peer(exchange, exchange->transport)) {
    return;
  }
  size_t size = 0;
  RpcPeer *peer = exchange->connection->peer;
  char *body = exchange->is_authenticated ? resource->make(resource->context, peer, &size) : NULL;
  connection_close_peer(exchange->connection);
  if (body) {
    response_send(exchange, (Response){HTTP_STATUS_OK, resource->content_type, size, NO_STORE},
                  body);
  } else if (exchange->is_authenticated) {
    response_refuse(exchange, HTTP_STATUS_FORBIDDEN, NULL, "this token does not allow that");
  } else {
    response_refuse(exchange, HTTP_STATUS_UNAUTHORIZED, NULL,
                    "send \"Authorization: Bearer TOKEN\"");
  }
  free(body);
}

static bool is_path(const Exchange *exchange, const char *path) {
  const char *target = header(exchange, HEAD_TARGET);
  struct http_parser_url url = {0};
  if (*target != '/' && !http_parser_parse_url(target, strlen(target), false, &url)) {
    target = url.field_set & 1 << UF_PATH ? target + url.field_data[UF_PATH].off : "/";
  }
  size_t length = strcspn(target, "?");
  return length == strlen(path) && !memcmp(target, path, length);
}

static void route_resource(Exchange *exchange) {
  Net *net = exchange->connection->net;
  const NetResource *resource = net->options.resources;
  while (resource->path && !is_path(exchange, resource->path)) {
    resource++;
  }
  if (!resource->path && !is_path(exchange, "/healthz")) {
    response_refuse(exchange, HTTP_STATUS_NOT_FOUND, NULL, "nothing is here; calls go to /rpc");
  } else if (exchange->parser.method != HTTP_GET && exchange->parser.method != HTTP_HEAD) {
    response_refuse(exchange, HTTP_STATUS_METHOD_NOT_ALLOWED, "Allow: GET, HEAD\r\n",
                    "this path takes only GET and HEAD; calls go to /rpc");
  } else if (!resource->path) {
    response_send(exchange, (Response){HTTP_STATUS_OK, "text/plain", 3, NO_STORE}, "ok\n");
  } else if (resource->make) {
    serve_made(exchange, resource);
  } else {
    serve_constant(exchange, resource, net->resource_hashes[resource - net->options.resources]);
  }
}

void route(Exchange *exchange) {
  if (exchange->head.is_ambiguous) {
    response_refuse(exchange, HTTP_STATUS_BAD_REQUEST, NULL,
                    "Host, Origin and Authorization may each be given once");
    return;
  }
  if (exchange->parser.http_minor > 0 && !head_get(&exchange->head, HEAD_HOST)) {
    response_refuse(exchange, HTTP_STATUS_BAD_REQUEST, NULL,
                    "an HTTP/1.1 request must have a Host header");
    return;
  }
  if (!admit_origin(exchange)) {
    return;
  }
  if (is_path(exchange, "/rpc")) {
    route_rpc(exchange);
  } else {
    route_resource(exchange);
  }
}
