// The floor: a server that parses nothing, and answers with bytes that it was given.
//
//   bench_remote_step PORT sender|all LENGTH FILE [LENGTH FILE]...
//
// Each connection goes through the pairs, and repeats the last. Once LENGTH bytes have come, FILE
// is sent back; with `all`, the last one goes to every connection.
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

enum { EVENTS = 64, SOCKETS = 1024, TURNS = 4, BUFFER_BYTES = 64 << 10 };

static struct {
  size_t request_length, reply_length;
  const char *reply;
} turns[TURNS];
static int last_turn = -1;
static bool to_all;

static struct {
  bool is_open;
  int turn;
  size_t received;
} clients[SOCKETS];

static bool add_turn(const char *length, const char *path) {
  int file = open(path, O_RDONLY);
  if (file < 0 || ++last_turn == TURNS) {
    return false;
  }
  size_t size = (size_t)lseek(file, 0, SEEK_END);
  turns[last_turn].request_length = strtoul(length, NULL, 10);
  turns[last_turn].reply_length = size;
  turns[last_turn].reply = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  return turns[last_turn].reply != MAP_FAILED;
}

static void watch(int poller, int socket) {
  epoll_ctl(poller, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {.fd = socket}});
}

static void answer(int socket) {
  static char request[BUFFER_BYTES];
  ssize_t size = recv(socket, request, sizeof request, 0);
  clients[socket].is_open = size > 0;
  if (size <= 0) {
    clients[socket].turn = 0;
    close(socket);
    return;
  }
  int turn = clients[socket].turn;
  if ((clients[socket].received += (size_t)size) < turns[turn].request_length) {
    return;
  }
  clients[socket].received = 0;
  clients[socket].turn += turn < last_turn;
  bool is_shared = to_all && turn == last_turn;
  for (int to = is_shared ? 0 : socket; to < (is_shared ? SOCKETS : socket + 1); to++) {
    if (clients[to].is_open) {
      send(to, turns[turn].reply, turns[turn].reply_length, MSG_NOSIGNAL);
    }
  }
}

int main(int argc, char **argv) {
  for (int i = 3; i < argc || last_turn < 0; i += 2) {
    if (i + 1 >= argc || !add_turn(argv[i], argv[i + 1])) {
      return EXIT_FAILURE;
    }
  }
  to_all = !strcmp(argv[2], "all");
  struct sockaddr_in address = {
      AF_INET, htons((uint16_t)strtoul(argv[1], NULL, 10)), {htonl(INADDR_LOOPBACK)}};
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (listener < 0 || setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) ||
      bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, SOCKETS)) {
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
      } else if (events[i].data.fd < SOCKETS) {
        answer(events[i].data.fd);
      }
    }
  }
}
