#include "net/listener.h"

#include "net/http.h"
#include "net/timeouts.h"
#include "rpc/limits.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  OTHER_DESCRIPTORS = 64, // left for the store and the loop, and for sockets that are being cut
  SPARE_SOCKETS = 32,     // sockets beyond the limit, so that a refusal can be explained
  ACCEPTS_AT_ONCE = 16,
};

// libwebsockets sizes its tables by the limit, so a needlessly high one is lowered too.
static size_t claim_descriptors(void) {
  const rlim_t spare = OTHER_DESCRIPTORS + SPARE_SOCKETS;
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur =
      limit.rlim_max < RPC_CONNECTIONS + spare ? limit.rlim_max : RPC_CONNECTIONS + spare;
  setrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur > spare ? limit.rlim_cur - spare : 1;
}

// Splits HOST:PORT in place. Returns the host, or NULL.
static char *split_address(char *text, char **port) {
  char *colon = strrchr(text, ':');
  if (!colon || colon == text) {
    return NULL;
  }
  *colon = '\0';
  *port = colon + 1;
  size_t digits = strspn(*port, "0123456789");
  if (!digits || (*port)[digits] || strtol(*port, NULL, 10) > UINT16_MAX) {
    return NULL;
  }
  if (*text == '[' && colon[-1] == ']') {
    colon[-1] = '\0';
    return text + 1;
  }
  return strchr(text, ':') ? NULL : text;
}

static int listen_on(const struct addrinfo *address) {
  int listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (listener >= 0 &&
      (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
       bind(listener, address->ai_addr, address->ai_addrlen) || listen(listener, SOMAXCONN))) {
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
  }
  return listener;
}

// A name that has both kinds of address gets IPv4, which every client tries.
static const struct addrinfo *prefer_ipv4(const struct addrinfo *addresses) {
  for (const struct addrinfo *address = addresses; address; address = address->ai_next) {
    if (address->ai_family == AF_INET) {
      return address;
    }
  }
  return addresses;
}

static void write_url(Net *net) {
  struct sockaddr_storage address;
  socklen_t size = sizeof address;
  char host[64] = "";
  char port[8] = "";
  getsockname(net->listener, (struct sockaddr *)&address, &size);
  getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
              NI_NUMERICHOST | NI_NUMERICSERV);
  snprintf(net->url, sizeof net->url, strchr(host, ':') ? "http://[%s]:%s/" : "http://%s:%s/", host,
           port);
}

bool listener_bind(Net *net, Error *error) {
  const char *wanted = net->options.listen;
  char text[300];
  char *port = NULL;
  char *host = memccpy(text, wanted, '\0', sizeof text) ? split_address(text, &port) : NULL;
  if (!host) {
    return FAIL(error, ERROR_INVALID, "listen",
                "cannot listen on \"%s\": give HOST:PORT, such as 127.0.0.1:4322 or [::1]:4322",
                wanted);
  }
  struct addrinfo *addresses = NULL;
  int failure = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
  if (failure) {
    return FAIL(error, ERROR_INVALID, "listen", "cannot listen on %s: %s", wanted,
                gai_strerror(failure));
  }
  net->client_limit = claim_descriptors();
  net->listener = listen_on(prefer_ipv4(addresses));
  failure = errno;
  freeaddrinfo(addresses);
  if (net->listener < 0) {
    return FAIL(error, failure == EADDRINUSE ? ERROR_CONFLICT : ERROR_UNAVAILABLE, "listen",
                "cannot listen on %s: %s", wanted, uv_strerror(uv_translate_sys_error(failure)));
  }
  write_url(net);
  return true;
}

void listener_adopt(Net *net, int socket) {
  Connection *connection = malloc(sizeof *connection);
  if (connection) {
    *connection = (Connection){.net = net, .socket = socket};
  }
  if (!connection || !http_start(connection)) {
    free(connection);
    close(socket);
    return;
  }
  timeouts_start(connection);
  connection_add(connection);
}

static void admit(Net *net, int socket) {
  if (net->socket_count >= net->client_limit + SPARE_SOCKETS) {
    if (!net->untrusted) {
      close(socket);
      return;
    }
    connection_abort(net->untrusted);
  }
  listener_adopt(net, socket);
}

static void accept_some(uv_poll_t *listening, int status, int events) {
  (void)status, (void)events;
  Net *net = listening->data;
  for (int i = 0; i < ACCEPTS_AT_ONCE; i++) {
    int socket = accept4(net->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket >= 0) {
      admit(net, socket);
    } else if (errno == EAGAIN) {
      return;
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
      uv_poll_stop(listening); // it would be readable for ever; the timer resumes it
      return;
    }
  }
}

void listener_resume(Net *net) {
  if (net->listener >= 0 && !uv_is_active((uv_handle_t *)&net->listening)) {
    uv_poll_start(&net->listening, UV_READABLE, accept_some);
  }
}
