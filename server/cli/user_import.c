#include "cli/user_import.h"

#include "experiments/csv.h"
#include "maps/text.h"
#include "json/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uniconv.h>
#include <unistr.h>

enum { CLASS_LIST_BYTES_MAX = 1 << 20 };

static struct {
  char *column, *name_columns, *header_line, *skip_lines;
  int preview;
} given;

const struct poptOption import_options[] = {
    {"preview", 0, POPT_ARG_NONE, &given.preview, 0, "import: show who would be added, and stop",
     NULL},
    {"column", 0, POPT_ARG_STRING, &given.column, 0, "import: the column with the names", "TITLE"},
    {"name-columns", 0, POPT_ARG_STRING, &given.name_columns, 0,
     "import: the columns that make a name, counted from 1", "2,1"},
    {"header-line", 0, POPT_ARG_STRING, &given.header_line, 0,
     "import: the line with the columns' titles, or 0 for none", "N"},
    {"skip-lines", 0, POPT_ARG_STRING, &given.skip_lines, 0, "import: lines to leave out", "3,40"},
    {0},
};

// `first` is the number that the protocol has where people write 1.
static void write_numbers(JsonWriter *params, const char *option, char *text, int64_t first) {
  json_open_list(params);
  for (const char *word = NULL; (word = strsep(&text, ","));) {
    json_integer(params, argument_integer(option, word, 1, INT32_MAX, 0) - 1 + first);
  }
  json_close_list(params);
}

void import_write_options(JsonWriter *params) {
  if (given.preview) {
    json_boolean(json_at(params, "preview"), true);
  }
  if (given.column) {
    json_string(json_at(params, "column"), given.column);
  }
  if (given.name_columns) {
    write_numbers(json_at(params, "name_columns"), "--name-columns", given.name_columns, 0);
  }
  if (given.header_line) {
    json_integer(json_at(params, "header_line"),
                 argument_integer("--header-line", given.header_line, 0, INT32_MAX, 0));
  }
  if (given.skip_lines) {
    write_numbers(json_at(params, "skip_lines"), "--skip-lines", given.skip_lines, 1);
  }
}

bool import_write_list(JsonWriter *params, const char *path, Error *error) {
  size_t length = 0;
  char *bytes = file_read_whole(path, CLASS_LIST_BYTES_MAX, &length, error);
  if (!bytes) {
    return false;
  }
  const char *encoding = u8_check((uint8_t *)bytes, length) ? "WINDOWS-1252" : "UTF-8";
  char *list = strlen(bytes) == length
                   ? (char *)u8_strconv_from_encoding(bytes, encoding, iconveh_error)
                   : NULL;
  free(bytes);
  if (!list) {
    return FAIL(error, ERROR_INVALID, "", "%.300s is not text; save it as CSV UTF-8", path);
  }
  if (strcmp(encoding, "UTF-8") != 0) {
    fprintf(stderr, "hebbd: %s is not UTF-8, and is read as Windows-1252\n", path);
  }
  json_string(json_at(params, "list"), list);
  free(list);
  return true;
}

// A cell may hold control characters, which must not reach the terminal.
static void print_cell(FILE *stream, const char *cell) {
  for (; *cell; cell++) {
    fputc((unsigned char)*cell < ' ' ? ' ' : *cell, stream);
  }
}

static void print_rows_left_out(FILE *stream, const char *heading, const cJSON *rows) {
  const cJSON *row = NULL;
  cJSON_ArrayForEach (row, rows) {
    fprintf(stream, "%s line %.0f, as %s:", heading, json_number(row, "line", 0),
            json_text(row, "reason"));
    const cJSON *cell = NULL;
    cJSON_ArrayForEach (cell, json_member(row, "cells")) {
      fputs(*cell->valuestring ? " " : "", stream);
      print_cell(stream, cell->valuestring);
    }
    fputc('\n', stream);
  }
}

static void print_choice(const cJSON *result) {
  const cJSON *users = json_member(result, "users");
  const cJSON *example = json_member(users->child, "cells");
  const cJSON *title = NULL;
  int column = 0;
  cJSON_ArrayForEach (title, json_member(result, "columns")) {
    const cJSON *cell = cJSON_GetArrayItem(example, column++);
    printf("column %d: ", column);
    print_cell(stdout, *title->valuestring ? title->valuestring : "(no title)");
    fputs(cell && *cell->valuestring ? ", such as " : "", stdout);
    print_cell(stdout, cell ? cell->valuestring : "");
    putchar('\n');
  }
  printf("read as with --header-line %.0f", json_number(result, "header_line", 0));
  const cJSON *columns = json_member(result, "name_columns");
  for (const cJSON *each = columns->child; each; each = each->next) {
    printf("%s%d", each == columns->child ? " --name-columns " : ",", each->valueint + 1);
  }
  puts("\n");
}

static void print_preview(const cJSON *result) {
  print_choice(result);
  const cJSON *user = NULL;
  cJSON_ArrayForEach (user, json_member(result, "users")) {
    printf("%s line %.0f: %s\n", cJSON_IsTrue(json_member(user, "exists")) ? "keep" : "add ",
           json_number(user, "line", 0), json_text(user, "name"));
  }
  print_rows_left_out(stdout, "skip", json_member(result, "skipped"));
  print_rows_left_out(stdout, "STOP at", json_member(result, "problems"));
  if (json_text(result, "question")) {
    printf("\nBefore this can be imported: %s\n", json_text(result, "question"));
  }
}

// A title that looks like a name cannot always be told from one.
static void warn_of_first_line(const cJSON *result) {
  const cJSON *first = json_member(result, "users")->child;
  if (given.header_line || json_number(result, "header_line", 0) > 0 ||
      !json_text(first, "token")) {
    return;
  }
  fprintf(stderr,
          "hebbd: the list has no header, so line %.0f, \"%s\", was read as a name. If it is a "
          "title, undo that with hebbd user remove.\n",
          json_number(first, "line", 0), json_text(first, "name"));
}

static void print_links(const cJSON *result, const char *page) {
  bool has_emails = cJSON_IsNumber(json_member(result, "email_column"));
  print_rows_left_out(stderr, "hebbd: skipped", json_member(result, "skipped"));
  warn_of_first_line(result);
  puts(has_emails ? "name,link,email" : "name,link");
  const cJSON *user = NULL;
  cJSON_ArrayForEach (user, json_member(result, "users")) {
    const char *name = json_text(user, "name");
    const char *email = json_text(user, "email");
    if (!json_text(user, "token")) {
      fprintf(stderr, "hebbd: %s is a user already, and keeps their link\n", name);
      continue;
    }
    char link[1024];
    snprintf(link, sizeof link, "%s#token=%s", page, json_text(user, "token"));
    Csv row = {0};
    csv_add_word(&row, name);
    csv_add_word(&row, link);
    if (has_emails) {
      csv_add_word(&row, email ? email : "");
    }
    csv_end_line(&row);
    fwrite(row.text, 1, row.failed ? 0 : row.length, stdout);
    free(row.text);
  }
}

void import_print(const cJSON *result, const char *page) {
  if (given.preview) {
    print_preview(result);
  } else {
    print_links(result, page);
  }
}

void import_print_advice(void) {
  if (!given.preview) {
    fputs("hebbd: nobody was added. --preview shows how the list is read, and --header-line,\n"
          "       --name-columns and --skip-lines change that.\n",
          stderr);
  }
}
