#include "experiments/report.h"

#include <string.h>

extern const char report_html[], report_script[];

static const char *end_of_body(void) {
  return strstr(report_html, "</body>");
}

void report_begin(FILE *page) {
  fprintf(page, "%.*s<script type=\"application/json\" id=\"data\">",
          (int)(end_of_body() - report_html), report_html);
}

// With no "<" in it, no text of a user's can end its script element. JSON has one only in strings.
void report_add(FILE *page, const char *json, size_t length) {
  const char *end = json + length;
  for (const char *sign = NULL; (sign = memchr(json, '<', (size_t)(end - json))); json = sign + 1) {
    fwrite(json, 1, (size_t)(sign - json), page);
    fputs("\\u003c", page);
  }
  fwrite(json, 1, (size_t)(end - json), page);
}

void report_end(FILE *page) {
  fprintf(page, "</script>\n<script>%s</script>\n%s", report_script, end_of_body());
}
