#include "cli/verdicts.h"

#include "claims/claims.h"
#include "json/reader.h"

#include <stdio.h>
#include <string.h>

// One line, if there are any: `heading`, and the `shown` of each item whose `key` is `value`.
static void print_matching(const char *heading, const cJSON *items, const char *key,
                           const char *value, const char *shown) {
  int count = 0;
  const cJSON *item = NULL;
  cJSON_ArrayForEach (item, items) {
    if (json_has_text(item, key, value)) {
      printf("%s %s", count++ ? "," : heading, json_text(item, shown));
    }
  }
  fputs(count ? "\n" : "", stdout);
}

static void print_constants(const cJSON *constants) {
  for (const char *const *source = (const char *const[]){CONSTANT_SOURCES, NULL}; *source;
       source++) {
    char heading[80];
    snprintf(heading, sizeof heading, "  %s:", *source);
    print_matching(heading, constants, "source", *source, "name");
  }
}

static void print_turns(const cJSON *turns) {
  for (const char *const *verdict = (const char *const[]){VERDICTS, NULL}; *verdict; verdict++) {
    char heading[80];
    snprintf(heading, sizeof heading, "%29s%s, with", "", *verdict);
    print_matching(heading, turns, "verdict", *verdict, "change");
  }
  if (!turns->child) {
    printf("%29sno change that was tried alters this\n", "");
  }
}

static void print_claim(const cJSON *claim) {
  printf("%-29s%s\n%29stheirs: %s; ", json_text(claim, "verdict"), json_text(claim, "claim"), "",
         json_text(claim, "theirs"));
  const char *ours = json_text(json_member(claim, "ours"), "text");
  ours ? printf("ours, as %s: %s\n", json_text(claim, "figure"), ours) : puts("not measured");
  if (json_member(claim, "turned_by")) {
    print_turns(json_member(claim, "turned_by"));
  }
}

static void print_claims(const cJSON *paper, const cJSON *claims) {
  printf("\n%s, \"%s\"\n%s\n", json_text(paper, "authors"), json_text(paper, "title"),
         json_text(paper, "caveat"));
  for (const cJSON *claim = claims->child; claim; claim = claim->next) {
    if (strcmp(json_text(claim, "paper"), json_text(paper, "paper")) != 0) {
      continue;
    }
    const char *experiment = json_text(claim, "in");
    if (experiment && claims_find(claims, "in", experiment) == claim) {
      printf("\n%s\n", experiment);
      print_constants(json_member(claim, "constants"));
    }
    print_claim(claim);
  }
}

static void print_counts(const char *paper, const cJSON *claims) {
  printf("%-7s", paper);
  for (const char *const *verdict = (const char *const[]){VERDICTS, NULL}; *verdict; verdict++) {
    int count = 0;
    for (const cJSON *claim = claims->child; claim; claim = claim->next) {
      count += strcmp(json_text(claim, "paper"), paper) == 0 &&
               strcmp(json_text(claim, "verdict"), *verdict) == 0;
    }
    printf("%s: %d%s", *verdict, count, verdict[1] ? "; " : "\n");
  }
}

void print_verdicts(const cJSON *verdicts) {
  const cJSON *claims = json_member(verdicts, "claims");
  const cJSON *item = NULL;
  cJSON_ArrayForEach (item, json_member(verdicts, "changes")) {
    printf("Run with %s.\n", item->valuestring);
  }
  cJSON_ArrayForEach (item, json_member(verdicts, "papers")) {
    print_claims(item, claims);
  }
  putchar('\n');
  cJSON_ArrayForEach (item, json_member(verdicts, "papers")) {
    print_counts(json_text(item, "paper"), claims);
  }
}
