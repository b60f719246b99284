#include "net/post.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int connect_to(const char *url) {
  char host[64];
  char port[8];
  struct addrinfo hints = {AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  struct addrinfo *address = NULL;
  if ((sscanf(url, "http://[%63[^]]]:%7[0-9]", host, port) != 2 &&
       sscanf(url, "http://%63[^:]:%7[0-9]", host, port) != 2) ||
      getaddrinfo(host, port, &hints, &address) != 0) {
    return -1;
  }
  int connection = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connection >= 0 && connect(connection, address->ai_addr, address->ai_addrlen) != 0) {
    close(connection);
    connection = -1;
  }
  freeaddrinfo(address);
  return connection;
}

char *net_post(const char *url, const char *token, const char *message, Error *error) {
  int connection = connect_to(url);
  FILE *stream = connection >= 0 ? fdopen(connection, "r") : NULL;
  if (!stream) {
    error_set(error, ERROR_UNAVAILABLE, "", "cannot reach %.200s: %s", url, strerror(errno));
    return NULL;
  }
  // In HTTP/1.0, the reply ends where the connection does.
  dprintf(connection,
          "POST /rpc HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %zu\r\n\r\n%s", token,
          strlen(message), message);
  char *reply = NULL;
  size_t capacity = 0;
  const char *blank = getdelim(&reply, &capacity, '\0', stream) > 0 ? strstr(reply, "\r\n\r\n") : 0;
  fclose(stream);
  if (!blank) {
    free(reply);
    error_set(error, ERROR_CONFLICT, "", "%.200s closed the connection with no reply", url);
    return NULL;
  }
  return memmove(reply, blank + 4, strlen(blank + 4) + 1);
}
