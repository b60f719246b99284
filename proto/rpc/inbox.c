// A peer's messages, from the transport's bytes to the start of their calls.
#include "rpc/limits.h"
#include "rpc/message.h"
#include "rpc/peer.h"

#include <stdio.h>
#include <time.h>
#include <utlist.h>

enum { TURN_NANOSECONDS = 250000 };

static void end_for_size(RpcPeer *peer) {
  char reason[96];
  if (peer->trusted) {
    snprintf(reason, sizeof reason, "a message may be at most %d bytes", RPC_MESSAGE_BYTES);
  } else {
    snprintf(reason, sizeof reason, "a message of more than %d bytes needs a token first",
             RPC_UNTRUSTED_MESSAGE_BYTES);
  }
  peer_end(peer, peer->trusted ? RPC_TOO_LARGE : RPC_DISMISSED, reason);
}

static void drop_arriving(RpcPeer *peer) {
  if (peer->arriving) {
    message_release(peer->arriving);
    peer->arriving = NULL;
  }
}

void rpc_peer_receive(RpcPeer *peer, const char *bytes, size_t size, uint64_t to_come, bool last) {
  if (peer->ending) {
    return;
  }
  // An earlier call may be the login, and then this message is judged again when its turn comes.
  bool may_be_trusted = peer->trusted || peer->inbox || peer->calls_in_flight;
  size_t limit = may_be_trusted ? RPC_MESSAGE_BYTES : RPC_UNTRUSTED_MESSAGE_BYTES;
  size_t length = size + (peer->arriving ? peer->arriving->length : 0);
  if (length > limit || to_come > limit - length) {
    end_for_size(peer);
  } else if (!message_append(peer, bytes, size)) {
    peer_end(peer, RPC_OVERLOADED,
             "this user's other large messages hold too much memory; try again soon");
  } else if (last) {
    DL_APPEND(peer->inbox, peer->arriving);
    peer->arriving = NULL;
  }
  peer_wake(peer);
}

// Until it is trusted, a peer's calls run one at a time, so those behind a login wait for it.
static bool is_held_back(const RpcPeer *peer) {
  if (!peer->trusted) {
    return peer->calls_in_flight || rpc_peer_backlog(peer);
  }
  return !peer->hung_up && (peer->calls_in_flight >= RPC_CALLS_IN_FLIGHT ||
                            rpc_peer_backlog(peer) > RPC_PAUSING_BACKLOG_BYTES);
}

static bool awaits_large_message(const RpcPeer *peer) {
  const Message *first = peer->inbox;
  return first->stage == MESSAGE_UNREAD && message_is_large(first) && peer->holds_large;
}

// False if the first message has to wait.
static bool start_next_call(RpcPeer *peer) {
  Message *message = peer->inbox;
  if (!message->started && !peer->trusted && message->length > RPC_UNTRUSTED_MESSAGE_BYTES) {
    end_for_size(peer);
  }
  // A peer that is ending only finishes the batch that it has begun.
  bool must_wait = peer->ending ? !message->started : is_held_back(peer);
  if (must_wait || awaits_large_message(peer)) {
    return false;
  }
  if (message->stage == MESSAGE_UNREAD) {
    message_read(message);
  }
  if (message->stage != MESSAGE_READ) {
    return false;
  }
  message_start_call(message);
  return true;
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool rpc_peer_take_turn(RpcPeer *peer) {
  int64_t end = 0;
  while (peer->inbox && start_next_call(peer) && peer->inbox) {
    int64_t now = nanoseconds();
    end = end ? end : now + TURN_NANOSECONDS;
    // An untrusted peer's batch is short, and is not left half done, holding memory.
    bool may_stop = !peer->ending && (peer->trusted || !peer->inbox->started);
    if (now >= end && may_stop) {
      return true;
    }
  }
  return false;
}

// Messages that wait for earlier calls may wait for minutes. A client's ping would be stuck behind
// them in the socket, and the client would hang up, so reading goes on while there is room.
static bool wants_input(const RpcPeer *peer) {
  if (!peer->trusted) {
    return !peer->inbox && !peer->calls_in_flight;
  }
  if (!peer->inbox) {
    return true;
  }
  bool awaits_calls = peer->calls_in_flight >= RPC_CALLS_IN_FLIGHT || awaits_large_message(peer);
  if (!awaits_calls || rpc_peer_backlog(peer) > RPC_PAUSING_BACKLOG_BYTES) {
    return false;
  }
  size_t messages = peer->holds - 1;
  if (messages > RPC_READ_AHEAD_MESSAGES ||
      peer->holdings[RPC_FOR_MESSAGES].bytes > RPC_READ_AHEAD_BYTES) {
    return false;
  }
  return peer_has_room(peer, RPC_FOR_MESSAGES, RPC_MESSAGE_BYTES);
}

RpcStatus rpc_peer_status(const RpcPeer *peer) {
  return (RpcStatus){
      .trusted = peer->trusted,
      .denied = peer->denied && !peer->trusted,
      .wants_input = wants_input(peer),
      .has_input = peer->inbox,
      .has_calls = peer->calls_in_flight,
      .ending = peer->ending,
      .reason = peer->reason ? peer->reason : "",
  };
}

void rpc_peer_hang_up(RpcPeer *peer) {
  peer->hung_up = true;
  drop_arriving(peer);
}

void rpc_peer_close(RpcPeer *peer) {
  rpc_peer_hang_up(peer);
  while (peer->inbox) {
    Message *message = peer->inbox;
    DL_DELETE(peer->inbox, message);
    message_release(message);
  }
  peer->link = NULL;
  peer->service->handlers.closed(peer->service->handlers.context, peer);
  peer_release(peer);
}
