// Finds a client that does not mask its frames, which libwebsockets lets pass and does not report.
// Such a client has sent fewer bytes than its frames would take with masks. Asking the kernel for
// that count costs a system call, so only a connection's first messages are judged.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Starts as zeros, but for `handshake`.
typedef struct {
  uint64_t handshake; // the bytes that came before the first frame
  uint64_t frames;    // the bytes of all whole frames, if they had masks
  size_t payload;     // so far, of the frame that is arriving
  int messages;
} Masking;

// How many bytes give a frame's length, after the two that every frame starts with.
static inline size_t frame_length_bytes(size_t length) {
  return length < 126 ? 0 : length <= UINT16_MAX ? 2 : 8;
}

// Notes a piece of a message. False if a mask has been left out.
bool masking_check(Masking *masking, int socket, size_t size, bool ends_frame, bool ends_message);
