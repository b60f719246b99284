// The floor: bare PORT REPLY answers whatever it reads with the same bytes, and parses nothing.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { EVENTS = 64, BUFFER_BYTES = 4096 };

static void watch(int poller, int socket) {
  epoll_ctl(poller, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {.fd = socket}});
}

static void answer(int socket, const char *frame, size_t length) {
  static const char upgraded[] = "HTTP/1.1 101 Switching Protocols\r\n\r\n";
  char request[BUFFER_BYTES];
  if (recv(socket, request, sizeof request, 0) <= 0) {
    close(socket);
  } else if (request[0] == 'G') {
    send(socket, upgraded, sizeof upgraded - 1, MSG_NOSIGNAL);
  } else {
    send(socket, frame, length, MSG_NOSIGNAL);
  }
}

int main(int argc, char **argv) {
  size_t length = argc == 3 ? strlen(argv[2]) : 0;
  char frame[BUFFER_BYTES] = {(char)0x81, 126, (char)(length >> 8), (char)length};
  if (!length || length + 4 > sizeof frame) {
    return EXIT_FAILURE;
  }
  memcpy(frame + 4, argv[2], length);
  struct sockaddr_in address = {
      AF_INET, htons((uint16_t)strtoul(argv[1], NULL, 10)), {htonl(INADDR_LOOPBACK)}};
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (listener < 0 || setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) ||
      bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, EVENTS)) {
    return EXIT_FAILURE;
  }
  int poller = epoll_create1(0);
  watch(poller, listener);
  for (;;) {
    struct epoll_event events[EVENTS];
    int count = epoll_wait(poller, events, EVENTS, -1);
    for (int i = 0; i < count; i++) {
      if (events[i].data.fd == listener) {
        watch(poller, accept(listener, NULL, NULL));
      } else {
        answer(events[i].data.fd, frame, length + 4);
      }
    }
  }
}
