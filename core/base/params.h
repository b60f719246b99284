// Parameter tables. One row gives a parameter its checks, its entry in server.info, its form field,
// its --set option and its line in the reference.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  PARAM_REAL,    // read into a float
  PARAM_INTEGER, // read into an int32_t
  PARAM_SEED,    // read into an int64_t
  PARAM_BOOLEAN, // read into a bool
  PARAM_CHOICE,  // read into an enum, as the index of its word
} ParamType;

typedef enum {
  SOURCE_PAPER,
  SOURCE_ASSUMED, // the paper is silent
  SOURCE_FITTED,  // tuned until the paper's results appeared
  SOURCE_CHANGED, // departs from the paper's words, whose literal reading stays runnable
} ParamSource;

// Another default for a parameter. A list of them ends with a row of zeros.
typedef struct {
  const char *name;
  double value;
  const char *word; // for a choice, in place of `value`
} ParamDefault;

// For a fitted parameter, `meaning` says what it was fitted to. For a changed one, it says which
// value follows the paper literally.
typedef struct {
  const char *name;
  ParamType type;
  size_t offset; // in the struct that settings_read fills
  double default_value, low, high;
  const char *const *choices; // ends with NULL
  bool optional;              // may be null, which reads as PARAM_UNSET; integers and seeds only
  bool live;                  // may change in a live session
  ParamSource source;
  const char *unit; // NULL for a pure number
  const char *meaning;

  // For a choice that sets other parameters too: what each of its words gives them.
  const ParamDefault *const *presets;
  bool moves_start;          // a fork that changes it puts the robot at the start
  bool is_damage;            // no controller is told of it
  bool is_for_generated_map; // it has no effect on a spec that has a map
  // What was stored before this parameter existed runs with `former`, in place of the default.
  bool has_former;
  double former;
} Param;

enum { PARAM_UNSET = -1 };

// Starts a row whose name is its member's: {PARAM(Robot, robot_radius, PARAM_REAL), ...}.
#define PARAM(Struct, member, param_type)                                                          \
  .name = #member, .type = (param_type), .offset = offsetof(Struct, member)

// A table is an array of Param that ends with a row of zeros. A list of tables ends with NULL.
typedef const Param *const *ParamTables;

enum { SETTINGS_MAX = 128 };

// A value for every parameter of a world and controller. A real is held as the float it will be
// read as, a boolean as 0 or 1, and a choice as its index.
typedef struct {
  size_t count;
  struct Setting {
    const Param *param;
    double value;
    double standard; // its default, which returns when a preset that set it is replaced
    bool is_given;   // since the last settings_forget_given, so a preset leaves it alone
  } items[SETTINGS_MAX];
} Settings;

typedef struct Setting Setting;

// Appends the tables' parameters at their defaults. `tables` may be NULL.
void settings_add(Settings *settings, ParamTables tables);
Setting *settings_find(const Settings *settings, const char *name);
// Gives a setting its value, and applies any preset that this chooses. What is given beside a
// preset wins over it, whichever comes first.
void settings_choose(Settings *settings, Setting *setting, double value);
// Lets the next preset replace what has been given so far.
void settings_forget_given(Settings *settings);
// Gives each parameter its `former` value, if it has one. Call it before reading stored settings,
// which lack the parameters that were added later.
void settings_use_former(Settings *settings);
// The value that a default gives a parameter, or NaN if it is not of that parameter's kind.
double param_value_of(const Param *param, const ParamDefault *given);
// Fills the struct that `table` describes. The table must have been added.
void settings_read(const Settings *settings, const Param *table, void *destination);

const char *param_source_word(ParamSource source);
