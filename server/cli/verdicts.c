#include "cli/verdicts.h"

#include "claims/wording.h"
#include "json/reader.h"

#include <stdio.h>

enum { INDENT = 29 }; // the longest verdict, and two blanks

// One line for each source.
static void print_constants(const cJSON *summary) {
  Constant constants[CONSTANTS_MAX];
  size_t count = constants_of(summary, constants);
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || constants[i].source != constants[i - 1].source) {
      printf("%s  %s: %s", i ? "\n" : "", constants[i].source, constants[i].name);
    } else {
      printf(", %s", constants[i].name);
    }
  }
  fputs(count ? "\n" : "", stdout);
}

// One line for each verdict that a change gives.
static void print_turns(const Judgement *judgement) {
  if (judgement->turn_count == 0) {
    printf("%*sno change that was tried alters this\n", INDENT, "");
  }
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    int count = 0;
    for (size_t i = 0; i < judgement->turn_count; i++) {
      const VerdictTurn *turn = &judgement->turns[i];
      if (turn->verdict != verdict) {
        continue;
      }
      if (count++ == 0) {
        printf("%*s%s, with %s", INDENT, "", verdict_word(verdict), turn->change);
      } else {
        printf(", %s", turn->change);
      }
    }
    fputs(count ? "\n" : "", stdout);
  }
}

static void print_claim(const Judgement *judgement) {
  const cJSON *claim = judgement->claim;
  printf("%-*s%s\n%*stheirs: %s; ", INDENT, verdict_word(judgement->verdict),
         json_text(claim, "claim"), INDENT, "", json_text(claim, "theirs"));
  if (judgement->summary) {
    printf("ours, as %s: %s\n", json_text(claim, "figure"),
           phrase_of_figure(claim, judgement->ours).text);
  } else {
    puts("not measured");
  }
  if (judgement->was_varied) {
    print_turns(judgement);
  }
}

static bool is_of(const Judgement *judgement, const cJSON *paper) {
  return json_has_text(judgement->claim, "paper", json_text(paper, "paper"));
}

static void print_claims(const cJSON *paper, const Judgements *judgements) {
  printf("\n%s, \"%s\"\n%s\n", json_text(paper, "authors"), json_text(paper, "title"),
         json_text(paper, "caveat"));
  const cJSON *last_summary = NULL;
  for (size_t i = 0; i < judgements->count; i++) {
    const Judgement *judgement = &judgements->items[i];
    if (!is_of(judgement, paper)) {
      continue;
    }
    if (judgement->summary && judgement->summary != last_summary) {
      last_summary = judgement->summary;
      printf("\n%s\n", json_text(judgement->claim, "in"));
      print_constants(judgement->summary);
    }
    print_claim(judgement);
  }
}

static void print_counts(const cJSON *paper, const Judgements *judgements) {
  int counts[VERDICT_COUNT] = {0};
  for (size_t i = 0; i < judgements->count; i++) {
    counts[judgements->items[i].verdict] += is_of(&judgements->items[i], paper);
  }
  printf("%-7s", json_text(paper, "paper"));
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
    printf("%s%s: %d", verdict ? "; " : "", verdict_word(verdict), counts[verdict]);
  }
  putchar('\n');
}

void print_verdicts(const cJSON *papers, const Judgements *judgements) {
  for (const cJSON *paper = papers->child; paper; paper = paper->next) {
    print_claims(paper, judgements);
  }
  puts("\nThe brackets hold 99.9% intervals.");
  for (const cJSON *paper = papers->child; paper; paper = paper->next) {
    print_counts(paper, judgements);
  }
}
