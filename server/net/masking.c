#include "net/masking.h"

#include <linux/tcp.h>
#include <netinet/in.h>

enum { MESSAGES_JUDGED = 4, MASK_BYTES = 4 };

bool masking_check(Masking *masking, int socket, size_t size, bool ends_frame, bool ends_message) {
  if (masking->messages == MESSAGES_JUDGED) {
    return true;
  }
  masking->payload += size;
  if (ends_frame) {
    masking->frames += 2 + frame_length_bytes(masking->payload) + MASK_BYTES + masking->payload;
    masking->payload = 0;
  }
  if (!ends_message) {
    return true;
  }
  masking->messages++;
  struct tcp_info info = {0}; // a sandbox's kernel may leave the count at 0
  getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
  return !info.tcpi_bytes_received ||
         info.tcpi_bytes_received >= masking->handshake + masking->frames;
}
