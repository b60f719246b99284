#include "json/shortest.h"

#include <charconv>

char *shortest_digits(char *text, char *end, double value, bool single, bool plain) {
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return single ? std::to_chars(text, end, static_cast<float>(value), format).ptr
                : std::to_chars(text, end, value, format).ptr;
}
