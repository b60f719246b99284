#include "net/exchange.h"

#include <limits.h>
#include <stdio.h>

static int on_name(http_parser *parser, const char *bytes, size_t size) {
  Exchange *exchange = parser->data;
  if (!exchange->has_head) {
    head_add_name(&exchange->head, bytes, size);
  }
  return 0;
}

static int on_value(http_parser *parser, const char *bytes, size_t size) {
  Exchange *exchange = parser->data;
  return !exchange->has_head && !head_add_value(&exchange->head, bytes, size);
}

static int on_head(http_parser *parser) {
  Exchange *exchange = parser->data;
  head_finish(&exchange->head);
  exchange->has_head = true;
  exchange->has_body =
      parser->flags & F_CHUNKED || (parser->content_length && parser->content_length != ULLONG_MAX);
  exchange->is_last |= !http_should_keep_alive(parser);
  route(exchange);
  parser->upgrade = 0; // else it would take an offer of HTTP/2, as Java makes, for the end of HTTP
  return 0;
}

static int on_body(http_parser *parser, const char *bytes, size_t size) {
  Exchange *exchange = parser->data;
  if (!exchange->is_answered) {
    rpc_peer_receive(exchange->connection->peer, bytes, size, 0, false);
  }
  return 0;
}

static int on_end(http_parser *parser) {
  Exchange *exchange = parser->data;
  exchange->is_whole = true;
  if (!exchange->is_answered && !exchange->is_upgrade) {
    rpc_peer_receive(exchange->connection->peer, NULL, 0, 0, true);
  }
  http_parser_pause(parser, 1);
  return 0;
}

size_t exchange_parse(Exchange *exchange, const char *bytes, size_t size) {
  static const http_parser_settings settings = {
      .on_url = on_value,
      .on_header_field = on_name,
      .on_header_value = on_value,
      .on_headers_complete = on_head,
      .on_body = on_body,
      .on_message_complete = on_end,
  };
  size_t used = http_parser_execute(&exchange->parser, &settings, bytes, size);
  enum http_errno failure = HTTP_PARSER_ERRNO(&exchange->parser);
  if (failure == HPE_OK || failure == HPE_PAUSED) {
    return used;
  }
  exchange->is_last = true;
  if (exchange->is_answered) {
    return size;
  }
  if (failure == HPE_HEADER_OVERFLOW || failure == HPE_CB_url || failure == HPE_CB_header_value) {
    response_refuse(exchange, HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE, NULL,
                    "the request's address or headers are too long");
  } else {
    char message[160];
    snprintf(message, sizeof message, "this is not plain HTTP: %s",
             http_errno_description(failure));
    response_refuse(exchange, HTTP_STATUS_BAD_REQUEST, NULL, message);
  }
  return size;
}
