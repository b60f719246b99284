// One HTTP request and its response. parse.c reads it, routes.c decides on it, response.c writes
// the answer, and http.c moves the bytes.
#pragma once

#include "net/connection.h"
#include "net/head.h"

#include <http_parser.h>

typedef struct {
  Connection *connection;
  const RpcTransport *transport; // for the peer that it opens, unless it is an upgrade
  http_parser parser;
  Head head;
  const char *shared_origin; // a configured foreign origin, which may read the response
  bool has_head, has_body, is_whole;
  bool is_answered, is_upgrade;
  bool is_last;          // the connection closes after it
  bool is_unwanted;      // its peer has been ended, so the answer must be read soon
  bool is_authenticated; // it came with a good token
  // A constant body, which follows the outbox and is not copied into it.
  const char *constant;
  size_t constant_length;
} Exchange;

typedef struct {
  enum http_status status;
  const char *content_type; // NULL if there is no body
  size_t length;
  const char *headers;  // more lines, each with its CRLF; may be NULL
  const char *constant; // the body, if it outlives the connection
} Response;

// Returns room for the body, or NULL if it is constant, unwanted or cannot be sent.
char *response_start(Exchange *exchange, Response response);
void response_send(Exchange *exchange, Response response, const char *body);
// Answers with a JSON-RPC error, whose kind follows from the status.
void response_refuse(Exchange *exchange, enum http_status status, const char *headers,
                     const char *message);

// Returns how many of the bytes belong to this request.
size_t exchange_parse(Exchange *exchange, const char *bytes, size_t size);
// Given a whole head, answers it, or opens a peer for its body or its upgrade.
void route(Exchange *exchange);
