#include "cli/config.h"

#include "cli/config_file.h"
#include "net/origin.h"
#include "scheduler/resources.h"
#include "json/suggestion.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { ORIGINS_MAX = 256, NAME_MAX_LENGTH = 48 };

static const char *origins[ORIGINS_MAX + 1];
static Config config = {.origins = origins};

// A setting is text, or a number, or else the list of origins.
typedef struct {
  const char *name, *placeholder, *default_value, *meaning;
  const char **text;
  int64_t *number;
  int64_t low, high;
  int shift;
  ConfigFlags flags;
} Option;

#define QUOTA_OPTION(quota, word, setting, default_value, counted)                                 \
  {setting,                                                                                        \
   QUOTA_SHIFT(quota) ? "MIB" : "N",                                                               \
   #default_value,                                                                                 \
   "Most " counted ", for each member",                                                            \
   .number = &config.quotas.of[quota],                                                             \
   0,                                                                                              \
   INT32_MAX,                                                                                      \
   QUOTA_SHIFT(quota)},

static const Option options[] = {
    {"listen", "HOST:PORT", "127.0.0.1:4322", "Where to listen; port 0 picks a free one",
     &config.listen, .flags = FLAGS_OF_LINKS},
    {"data", "DIR", NULL, "The data folder; by default " DATA_FOLDER_DEFAULT, &config.data,
     .flags = FLAGS_OF_FOLDER},
    {"public-url", "URL", NULL, "The page's address behind a proxy, for sign-in links",
     &config.public_url, .flags = FLAGS_OF_LINKS},
    {"origin", "URL", NULL, "Another origin whose pages may call the daemon; may be repeated"},
    {"threads", "N", NULL, "Worker threads; by default one a core", .number = &config.threads, 1,
     1024},
    {"session-memory", "MIB", NULL,
     "Memory that all sessions together may hold; by default half of what there is, up to 4096",
     .number = &config.session_memory, 1, 1 << 24, 20},
    {"stored-sessions", "N", "1000000", "Most stored sessions in all",
     .number = &config.stored_sessions, 0, INT32_MAX},
    {"temporary-sessions", "N", "100000", "Most temporary sessions in all",
     .number = &config.temporary_sessions, 0, INT32_MAX},
    {"idle-seconds", "S", "60", "How long an unused stored session stays in memory",
     .number = &config.idle_seconds, 0, INT32_MAX},
    {"temporary-seconds", "S", "600", "How long a temporary session outlasts its connection",
     .number = &config.temporary_seconds, 1, INT32_MAX},
    {"linger-seconds", "S", "60", "How long a daemon in the background outlasts its last use",
     .number = &config.linger_seconds, 1, INT32_MAX},
    QUOTAS(QUOTA_OPTION)};
enum { OPTION_COUNT = sizeof options / sizeof *options };

// Each replaces what the one before gave.
typedef enum { FROM_DEFAULT, FROM_FILE, FROM_ENVIRONMENT, FROM_FLAG } Source;

static struct {
  const char **flags;
  Source source;
  char *text; // as it was given; origins have spaces between them
  char help[160];
} given[OPTION_COUNT];
static char *given_file;

struct poptOption config_options(ConfigFlags wanted) {
  static struct poptOption flags[OPTION_COUNT + 2] = {
      {"config", 0, POPT_ARG_STRING, &given_file, 0,
       "A file of settings, as hebbd config prints one", "FILE"}};
  size_t count = 1;
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    const Option *option = &options[i];
    snprintf(given[i].help, sizeof given[i].help, option->default_value ? "%s (default: %s)" : "%s",
             option->meaning, option->default_value);
    if (option->flags >= wanted) {
      flags[count++] = (struct poptOption){
          option->name, 0, POPT_ARG_ARGV, &given[i].flags, 0, given[i].help, option->placeholder};
    }
  }
  return (struct poptOption){.argInfo = POPT_ARG_INCLUDE_TABLE, flags};
}

static bool read_number(const Option *option, const char *label, const char *text, Error *error) {
  int64_t value = 0;
  if (!integer_read(label, option->shift ? " of MiB" : "", text, option->low, option->high, &value,
                    error)) {
    return false;
  }
  *option->number = value << option->shift;
  return true;
}

// `label` is the setting as its source spells it.
static bool take(size_t index, Source source, const char *label, const char *value, Error *error) {
  const Option *option = &options[index];
  bool is_list = !option->text && !option->number;
  bool again = given[index].text && given[index].source == source;
  if (again && !is_list && source == FROM_FILE) {
    return FAIL(error, ERROR_INVALID, "", "%s is set twice", label);
  }
  char *text = NULL;
  if ((again && is_list ? asprintf(&text, "%s %s", given[index].text, value)
                        : asprintf(&text, "%s", value)) < 0) {
    return FAIL_NO_MEMORY(error);
  }
  free(given[index].text);
  given[index].text = text;
  given[index].source = source;
  if (option->text) {
    *option->text = text;
    return *text || FAIL(error, ERROR_INVALID, "", "%s is empty", label);
  }
  return is_list || read_number(option, label, text, error);
}

static bool take_from_file(const char *key, const char *value, Error *error) {
  Suggestion suggestion = {.typed = key};
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    if (strcmp(key, options[i].name) == 0) {
      return take(i, FROM_FILE, key, value, error);
    }
    suggestion_offer(&suggestion, options[i].name);
  }
  return FAIL(error, ERROR_INVALID, "", "there is no setting \"%.60s\"%s", key,
              suggestion_text(&suggestion));
}

static const char *from_environment(const char *variable) {
  const char *value = getenv(variable);
  return value && *value ? value : NULL;
}

static bool take_overrides(size_t index, Error *error) {
  const Option *option = &options[index];
  char label[NAME_MAX_LENGTH];
  snprintf(label, sizeof label, "HEBBD_%s", option->name);
  for (char *letter = label; *letter; letter++) {
    *letter = (char)(*letter == '-' ? '_' : toupper(*letter));
  }
  const char *value = from_environment(label);
  bool taken = !value || take(index, FROM_ENVIRONMENT, label, value, error);
  snprintf(label, sizeof label, "--%s", option->name);
  for (const char **flag = given[index].flags; taken && flag && *flag; flag++) {
    taken = take(index, FROM_FLAG, label, *flag, error);
  }
  return taken && (given[index].text || !option->default_value ||
                   take(index, FROM_DEFAULT, label, option->default_value, error));
}

static bool read_origins(const char *text, Error *error) {
  static char *words;
  if (!(words = strdup(text))) {
    return FAIL_NO_MEMORY(error);
  }
  size_t count = 0;
  char *rest = NULL;
  for (char *word = strtok_r(words, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) {
    if (count == ORIGINS_MAX) {
      return FAIL(error, ERROR_LIMIT, "", "at most %d origins may be allowed", ORIGINS_MAX);
    }
    origins[count++] = word;
  }
  return origins_check(origins, error);
}

static bool check_public_url(const char *url, Error *error) {
  return !url ||
         ((!strncmp(url, "http://", 7) || !strncmp(url, "https://", 8)) &&
          !strpbrk(url, "#?\", ")) ||
         FAIL(error, ERROR_INVALID, "",
              "public-url must be an address such as https://lab.example.org/sim/, not \"%.99s\"",
              url);
}

// The other half is for messages, replies and the store's cache.
static int64_t default_session_memory(void) {
  uint64_t most = UINT64_C(4096) << 20;
  uint64_t half = usable_memory_bytes() / 2;
  return (int64_t)(half < most ? half : most);
}

const Config *config_read(void) {
  Error error;
  config.threads = usable_cores();
  config.session_memory = default_session_memory();
  config.file = given_file ? given_file : from_environment("HEBBD_CONFIG");
  bool read = !config.file || config_file_read(config.file, take_from_file, &error);
  for (size_t i = 0; read && i < OPTION_COUNT; i++) {
    read = take_overrides(i, &error);
    bool is_origins = !options[i].text && !options[i].number;
    if (read && is_origins && given[i].text) {
      read = read_origins(given[i].text, &error);
    }
  }
  if (!read || !check_public_url(config.public_url, &error) ||
      !data_folder_find(&config.folder, config.data, &error)) {
    report_failure(&error);
    exit(EXIT_USAGE);
  }
  return &config;
}

// As a config file, with each setting explained, and those at their defaults commented out.
static void config_print(FILE *stream) {
  fputs("# hebbd's settings. A flag such as --listen, or a variable such as HEBBD_LISTEN, wins.\n",
        stream);
  for (size_t i = 0; i < OPTION_COUNT; i++) {
    fprintf(stream, "\n# %s\n%s%s = %s\n", options[i].meaning,
            given[i].source == FROM_DEFAULT ? "#" : "", options[i].name,
            given[i].text ? given[i].text : options[i].placeholder);
  }
}

int command_config(const Invocation *invocation) {
  const struct poptOption flags[] = {config_options(FLAGS_OF_DAEMON), {0}};
  arguments_read(invocation, flags, "[OPTION...]", 0, 0);
  config_read();
  config_print(stdout);
  return EXIT_SUCCESS;
}
