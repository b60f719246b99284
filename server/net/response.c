#include "net/exchange.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

static void put(Exchange *exchange, const char *text) {
  size_t length = text ? strlen(text) : 0;
  char *room = length ? connection_reserve(exchange->connection, length) : NULL;
  if (room) {
    memcpy(room, text, length); // NOLINT(bugprone-not-null-terminated-result): bytes for a socket
  }
}

static void put_header(Exchange *exchange, const char *name, const char *value) {
  put(exchange, name);
  put(exchange, value);
  put(exchange, "\r\n");
}

static void put_status(Exchange *exchange, enum http_status status) {
  char line[128];
  struct tm now;
  gmtime_r(&(time_t){time(NULL)}, &now);
  int used = snprintf(line, sizeof line, "HTTP/1.1 %d %s\r\n", status, http_status_str(status));
  strftime(line + used, sizeof line - (size_t)used, "Date: %a, %d %b %Y %T GMT\r\n", &now);
  put(exchange, line);
}

char *response_start(Exchange *exchange, Response response) {
  exchange->is_answered = true;
  // A body that goes unread would be taken for the next request.
  exchange->is_last |= !exchange->has_head || (exchange->has_body && !exchange->is_whole) ||
                       exchange->connection->net->is_stopping;
  put_status(exchange, response.status);
  if (response.content_type) {
    char length[24];
    snprintf(length, sizeof length, "%zu", response.length);
    put_header(exchange, "Content-Type: ", response.content_type);
    put_header(exchange, "Content-Length: ", length);
    put(exchange, "X-Content-Type-Options: nosniff\r\n");
  }
  if (response.status == HTTP_STATUS_UNAUTHORIZED) {
    put(exchange, "WWW-Authenticate: Bearer\r\n");
  }
  if (exchange->shared_origin) {
    put_header(exchange, "Vary: Origin\r\nAccess-Control-Allow-Origin: ", exchange->shared_origin);
  }
  if (exchange->is_last) {
    put(exchange, "Connection: close\r\n");
  } else if (exchange->parser.http_minor == 0) {
    put(exchange, "Connection: keep-alive\r\n");
  }
  put(exchange, response.headers);
  put(exchange, "\r\n");
  if (!response.content_type || (exchange->has_head && exchange->parser.method == HTTP_HEAD)) {
    return NULL;
  }
  if (response.constant) {
    exchange->constant = response.constant;
    exchange->constant_length = response.length;
    return NULL;
  }
  return connection_reserve(exchange->connection, response.length);
}

void response_send(Exchange *exchange, Response response, const char *body) {
  char *room = response_start(exchange, response);
  if (room) {
    memcpy(room, body, response.length);
  }
}

static const char *kind_of(const Net *net, enum http_status status) {
  switch (status) {
  case HTTP_STATUS_UNAUTHORIZED:
  case HTTP_STATUS_FORBIDDEN:
    return "unauthorized";
  case HTTP_STATUS_REQUEST_TIMEOUT:
  case HTTP_STATUS_PAYLOAD_TOO_LARGE:
  case HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE:
    return "limit";
  case HTTP_STATUS_SERVICE_UNAVAILABLE:
    return net->is_closing ? "unavailable" : "limit";
  default:
    return "invalid_request";
  }
}

void response_refuse(Exchange *exchange, enum http_status status, const char *headers,
                     const char *message) {
  const Net *net = exchange->connection->net;
  JsonWriter body = {0};
  rpc_write_refusal(net->options.service, &body, kind_of(net, status), message);
  response_send(exchange,
                (Response){status, "application/json", body.failed ? 0 : body.length, headers},
                body.failed ? "" : body.text);
  json_writer_free(&body);
}
