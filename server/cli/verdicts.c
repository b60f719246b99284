#include "cli/verdicts.h"

#include "experiments/claims.h"
#include "json/reader.h"

#include <stdio.h>
#include <string.h>

static void print_constants(const cJSON *constants) {
  for (const char *const *source = (const char *const[]){CONSTANT_SOURCES, NULL}; *source;
       source++) {
    int count = 0;
    const cJSON *constant = NULL;
    cJSON_ArrayForEach (constant, constants) {
      if (strcmp(json_text(constant, "source"), *source) == 0) {
        count++ ? fputs(",", stdout) : printf("  %s:", *source);
        printf(" %s", json_text(constant, "name"));
      }
    }
    fputs(count ? "\n" : "", stdout);
  }
}

static void print_turns(const cJSON *turns) {
  for (const char *const *verdict = (const char *const[]){VERDICTS, NULL}; *verdict; verdict++) {
    int count = 0;
    for (const cJSON *turn = turns->child; turn; turn = turn->next) {
      if (strcmp(json_text(turn, "verdict"), *verdict) == 0) {
        count++ ? fputs(",", stdout) : printf("%29s%s, with", "", *verdict);
        printf(" %s", json_text(turn, "change"));
      }
    }
    fputs(count ? "\n" : "", stdout);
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
