#include "experiments/report.h"

#include <stdlib.h>
#include <string.h>

extern const char report_html[], report_script[];

// With no "<" in it, no text of a user's can end its script element. JSON has one only in strings.
static char *escape(Piece json) {
  const char *text = json.bytes;
  size_t size = json.size + 1;
  for (size_t i = 0; i < json.size; i++) {
    size += text[i] == '<' ? 5 : 0;
  }
  char *escaped = malloc(size);
  if (escaped) {
    char *end = escaped;
    for (size_t i = 0; i < json.size; i++) {
      *end = text[i];
      end = text[i] == '<' ? stpcpy(end, "\\u003c") : end + 1;
    }
    *end = '\0';
  }
  return escaped;
}

static Piece piece_of(const char *text) {
  return (Piece){text, strlen(text)};
}

bool report_write(const char *folder, Piece json, Error *error) {
  char *data = escape(json);
  if (!data) {
    return FAIL_NO_MEMORY(error);
  }
  const char *closing = strstr(report_html, "</body>");
  Piece pieces[] = {
      {report_html, (size_t)(closing - report_html)},
      piece_of("<script type=\"application/json\" id=\"data\">"),
      piece_of(data),
      piece_of("</script>\n<script>"),
      piece_of(report_script),
      piece_of("</script>\n"),
      piece_of(closing),
  };
  bool written = file_replace(folder, REPORT_FILE, pieces, sizeof pieces / sizeof *pieces, error);
  free(data);
  return written;
}
