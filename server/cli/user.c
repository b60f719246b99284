// hebbd user: each verb is one call to the daemon.
#include "cli/config.h"
#include "cli/user_call.h"
#include "cli/user_import.h"
#include "maps/text.h"
#include "json/reader.h"
#include "json/suggestion.h"
#include "json/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "add NAME | import FILE | list | set NAME | renew NAME | revoke NAME "
                            "| remove NAME [OPTION...]";

static struct {
  char *role, *new_owner;
  const char **quotas;
  int delete_work;
} given;

static const struct poptOption own_options[] = {
    {"role", 0, POPT_ARG_STRING, &given.role, 0, "add, import, set: admin or member", "ROLE"},
    {"quota", 0, POPT_ARG_ARGV, &given.quotas, 0,
     "set: such as sessions=100, disk=500 (MiB) or memory=default; may be repeated", "KEY=VALUE"},
    {"transfer-to", 0, POPT_ARG_STRING, &given.new_owner, 0, "remove: who takes their work over",
     "NAME"},
    {"delete-work", 0, POPT_ARG_NONE, &given.delete_work, 0, "remove: delete their work", NULL},
    {0},
};

#define QUOTA_KEY(name, word, setting, ...) &(setting)[sizeof "quota-" - 1],
static const char *const quota_keys[QUOTA_COUNT] = {QUOTAS(QUOTA_KEY)};

static _Noreturn void refuse(const char *message, const char *more) {
  fprintf(stderr, "hebbd user: %s%s\n", message, more);
  exit(EXIT_USAGE);
}

static void write_quota(JsonWriter *params, const char *setting) {
  size_t length = strcspn(setting, "=");
  for (Quota quota = 0; setting[length] && quota < QUOTA_COUNT; quota++) {
    if (text_is((Text){setting, setting + length}, quota_keys[quota])) {
      const char *value = setting + length + 1;
      json_at(params, quota_words[quota]);
      if (strcmp(value, "default") == 0) {
        json_null(params);
      } else {
        int64_t amount = argument_integer(quota_keys[quota], value, 0, INT32_MAX, 0);
        json_integer(params, amount << QUOTA_SHIFT(quota));
      }
      return;
    }
  }
  refuse("--quota takes KEY=VALUE, with a key that hebbd user list shows, and not ", setting);
}

// The daemon refuses an option that does not go with the verb.
static void write_options(JsonWriter *params) {
  if (given.role) {
    json_string(json_at(params, "role"), given.role);
  }
  import_write_options(params);
  if (given.quotas) {
    json_open_object(json_at(params, "quotas"));
    for (const char **setting = given.quotas; *setting; setting++) {
      write_quota(params, *setting);
    }
    json_close_object(params);
  }
  if (given.new_owner || given.delete_work) {
    json_string(json_at(params, "work"), given.delete_work ? "delete" : "transfer");
  }
  if (given.new_owner) {
    json_string(json_at(params, "to"), given.new_owner);
  }
}

static void print_link(const cJSON *user, const char *page) {
  printf("%s#token=%s\n", page, json_text(user, "token"));
}

// The name comes last, since its width on a terminal is not known.
static void print_user(const cJSON *user, const char *page) {
  (void)page;
  for (Quota quota = 0; quota < QUOTA_COUNT; quota++) {
    const cJSON *used = json_member(json_member(user, "usage"), quota_words[quota]);
    const cJSON *most = json_member(json_member(user, "quotas"), quota_words[quota]);
    char cell[48];
    snprintf(cell, sizeof cell, cJSON_IsNumber(most) ? "%" PRId64 "/%" PRId64 : "%" PRId64,
             used ? (int64_t)used->valuedouble >> QUOTA_SHIFT(quota) : 0,
             most ? (int64_t)most->valuedouble >> QUOTA_SHIFT(quota) : 0);
    printf("%-12s ", cell);
  }
  bool revoked = cJSON_IsTrue(json_member(user, "revoked"));
  printf("%-8s %s\n", revoked ? "revoked" : json_text(user, "role"), json_text(user, "name"));
}

static void print_users(const cJSON *result, const char *page) {
  for (Quota quota = 0; quota < QUOTA_COUNT; quota++) {
    printf("%s%-*s ", quota_keys[quota], 12 - (int)strlen(quota_keys[quota]),
           QUOTA_SHIFT(quota) ? " (MiB)" : "");
  }
  puts("role     name");
  const cJSON *users = json_member(result, "users");
  for (const cJSON *user = users ? users->child : result; user; user = users ? user->next : NULL) {
    print_user(user, page);
  }
}

static const struct Verb {
  const char *name;
  enum { OPERAND_NONE, OPERAND_NAME, OPERAND_FILE } operand;
  void (*print)(const cJSON *result, const char *page);
  bool sets_up; // a folder that is named, before its first start
} verbs[] = {
    {"add", OPERAND_NAME, print_link, true},
    {"import", OPERAND_FILE, import_print, true},
    {"list", OPERAND_NONE, print_users},
    {"set", OPERAND_NAME, print_users},
    {"renew", OPERAND_NAME, print_link},
    {"revoke", OPERAND_NAME},
    {"remove", OPERAND_NAME},
    {0},
};

static const struct Verb *find_verb(Operands operands) {
  Suggestion suggestion = {.typed = operands.words[0]};
  const struct Verb *verb = verbs;
  for (; verb->name && strcmp(verb->name, operands.words[0]) != 0; verb++) {
    suggestion_offer(&suggestion, verb->name);
  }
  if (!verb->name) {
    refuse("there is no such subcommand", suggestion_text(&suggestion));
  }
  if (operands.count != (verb->operand ? 2 : 1)) {
    refuse("usage: ", usage);
  }
  if (strcmp(verb->name, "remove") == 0 && !given.new_owner == !given.delete_work) {
    refuse("say what to do with their work. ", "Give --transfer-to NAME, or --delete-work");
  }
  return verb;
}

// `message` is NULL if there was no memory to write it.
static bool send_call(const Config *config, const struct Verb *verb, const char *message,
                      Answer *answer, Error *error) {
  if (!message) {
    return FAIL_NO_MEMORY(error);
  }
  if (!data_folder_check(&config->folder, verb->sets_up && config->data, error)) {
    return false;
  }
  return user_call(config, message, answer, error);
}

int command_user(const Invocation *invocation) {
  const struct poptOption options[] = {{.argInfo = POPT_ARG_INCLUDE_TABLE, (void *)own_options},
                                       {.argInfo = POPT_ARG_INCLUDE_TABLE, (void *)import_options},
                                       config_options(FLAGS_OF_LINKS),
                                       {0}};
  Operands operands = arguments_read(invocation, options, usage, 1, 2);
  const struct Verb *verb = find_verb(operands);
  const Config *config = config_read();

  char method[32];
  snprintf(method, sizeof method, "user.%s", verb->name);
  JsonWriter call = {0};
  json_open_object(&call);
  json_string(json_at(&call, "jsonrpc"), "2.0");
  json_integer(json_at(&call, "id"), 1);
  json_string(json_at(&call, "method"), method);
  json_open_object(json_at(&call, "params"));
  write_options(&call);
  Error error;
  bool written = true;
  if (verb->operand == OPERAND_NAME) {
    json_string(json_at(&call, "name"), operands.words[1]);
  } else if (verb->operand == OPERAND_FILE) {
    written = import_write_list(&call, operands.words[1], &error);
  }
  json_close_object(&call);
  json_close_object(&call);

  char *message = json_take(&call);
  Answer answer = {0};
  bool answered = written && send_call(config, verb, message, &answer, &error);
  if (answered && verb->print) {
    verb->print(answer.result, answer.page);
  }
  cJSON_Delete(answer.result);
  free(message);
  if (answered) {
    return EXIT_SUCCESS;
  }
  report_failure(&error);
  if (strcmp(error.field, "list") == 0) {
    import_print_advice();
  }
  return EXIT_FAILURE;
}
