#include "experiments/report.h"

#include <stdio.h>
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

char *report_make(Piece json) {
  char *data = escape(json);
  const char *closing = strstr(report_html, "</body>");
  char *html = NULL;
  if (data &&
      asprintf(&html,
               "%.*s<script type=\"application/json\" id=\"data\">%s</script>\n"
               "<script>%s</script>\n%s",
               (int)(closing - report_html), report_html, data, report_script, closing) < 0) {
    html = NULL;
  }
  free(data);
  return html;
}

bool report_write(const char *folder, Piece json, Error *error) {
  char *html = report_make(json);
  bool written = html ? file_replace(folder, REPORT_FILE, &(Piece){html, strlen(html)}, 1, error)
                      : FAIL_NO_MEMORY(error);
  free(html);
  return written;
}
