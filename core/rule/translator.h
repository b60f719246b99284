// The translator runs a rule's text as Python would, but on arrays whose contents are not known
// yet. Whatever depends only on parameters and sizes is worked out at once. Every other operation
// is written down as a Node, with a new buffer for its result.
//
// Some facts are learned too late to be used, such as that an attribute which began as 0 is later
// given a float. The translator notes them and starts again.
#pragma once

#include "rule/code.h"
#include "rule/definition.h"

typedef struct Value Value;
typedef struct Variable Variable;

// One array as NumPy sees it: views of it share this.
//
// An attribute, or a variable that differs between branches, has a buffer of its own, so giving it
// an array copies what NumPy would share. Such arrays form an alias set. A write to one of them
// does not reach the rest, which are then stale, and to use a stale array is an error.
typedef struct Array {
  Buffer *buffer;
  struct AliasSet *aliases;
  struct Array *next_alias;
  int stale_since;             // the line of that write, or 0
  const char *owner;           // what to call it if it may not be written; else NULL
  const Variable *attribute;   // whose storage it is, or NULL
  bool has_no_axes;            // it is one number, but an array to NumPy, like np.array(1.0)
  bool is_from_params;         // whether parameters or sizes went into it
  bool is_widened;             // it holds numbers here, but in NumPy it may hold bools
  const Value *source, *index; // it is source[..., index], and a write to it goes there too
} Array;

typedef enum {
  VALUE_NUMBERS,  // array, view, type; a single number has rank 0
  VALUE_TUPLE,    // items, count; text is "[" for a list
  VALUE_SLICE,    // items: the start, stop and step, each None or a known integer
  VALUE_RANGE,    // items: the start, count and step
  VALUE_STRING,   // text
  VALUE_FUNCTION, // syntax; items: each argument's default, or NULL; self is set for a method
  VALUE_PATH,     // text, such as "np.linalg" or "len"; self is set for an array's method
  VALUE_NONE,
  VALUE_ELLIPSIS,
  VALUE_SELF,
  VALUE_TRIAL,
  VALUE_PARAMS,
  VALUE_SEED,
  VALUE_GENERATOR,
  VALUE_STEP,
  VALUE_UNUSABLE, // text says why, after the variable's name
} ValueKind;

// Never changed once it is made.
struct Value {
  ValueKind kind;
  Type type;
  Array *array;
  View view;
  const Value *const *items;
  size_t count;
  const char *text;
  const Syntax *syntax;
  const Value *self;
};

typedef struct Frame Frame;

struct Variable {
  const char *name;
  const Value *value; // NULL until it is set
  const Frame *frame; // NULL for an attribute
  int number;         // of an attribute that is state, from 1
  bool is_outer;      // the function has read this name from the file
  size_t stamp, slot; // for flow.c
};

// One call of a function, the class's body, or the file.
struct Frame {
  const Frame *caller;
  const Syntax *function;
  Names *variables;
  Variable result, has_returned;
  bool is_over;
};

// What is known of an attribute from earlier attempts.
typedef struct {
  bool is_state;
  bool is_inherited; // the class's attribute of this name gives it its first value
  Place place;       // where that was found
  Type type;
  bool may_be_bool; // it is given bools somewhere
} AttributeFacts;

typedef struct {
  Variable *variable;
  const Value *value;
} Binding;

typedef struct {
  Pool *pool;
  const Rule *rule;
  const Agent *agent; // NULL while only the class is read
  double steps;       // towards RULE_COMPILE_STEPS_MAX

  // These are kept when the translator starts again.
  Names *facts;
  const char **inherited;
  size_t inherited_count;
  const Syntax **loops_to_unroll;
  size_t unroll_count, stamp;

  struct Attempt {
    bool must_repeat;
    Code code;
    RoutineKind routine;
    Node *last; // the next node goes after it
    Block *block;
    Frame *frame, *file, *class_body;
    Names *attribute_names;
    Variable *attributes[RULE_ATTRIBUTES_MAX];
    size_t attribute_count;
    Binding *undo_log; // each variable that was set, with its value before
    size_t undo_count;
    size_t forgotten_count;  // how often a buffer's contents have stopped being known
    const Syntax *loop;      // the innermost that is not being unrolled
    int is_chosen_by_params; // the `if`s around here that parameters decided
    double unrolled;         // copies that the loops around here make
  } now;
} Translator;

// translate.c: the rule as a whole

_Noreturn void start_again(Translator *t);
// Runs the statements outside the methods.
void run_file(Translator *t);
void run_class(Translator *t, const Syntax *node);
// What `return` does in act.
void give_action(Translator *t, const Value *value);

// parameters.c

bool is_world_params(const Syntax *statement);

// values.c: making and checking values

// Counts work towards RULE_COMPILE_STEPS_MAX.
void spend(Translator *t, double steps);
Value *value_new(Translator *t, ValueKind kind);
// `reason` follows the name of the variable that holds it.
const Value *unusable(Translator *t, const char *reason);
const Value *tuple_of(Translator *t, const Value *const *items, size_t count);
// A list if `model` is one.
const Value *tuple_like(Translator *t, const Value *model, const Value *const *items, size_t count);
// Each may be NULL.
const Value *slice_of(Translator *t, const Value *start, const Value *stop, const Value *step);
// Takes its arguments as Python's range does. `widest` says whether they may be floats.
const Value *range_of(Translator *t, const Value *start, const Value *stop, const Value *step,
                      Type widest);
const Value *number(Translator *t, Type type, double value);
// A number that comes from a parameter or a size.
const Value *parameter(Translator *t, Type type, double value);
Buffer *buffer_new(Translator *t, Region region, Type type, Shape shape);
Buffer *constant_new(Translator *t, Type type, Shape shape);
// A new array over all of a buffer.
Value *array_on(Translator *t, Buffer *buffer);
const Value *with_view(Translator *t, const Value *value, View view);
// Such as "a float array of shape (3, 4)".
const char *describe(Translator *t, const Value *value);
const char *shape_text(Translator *t, Shape shape);
void check_shape(Translator *t, Shape shape);

static inline Shape shape_of(const Value *value) {
  return value->view.shape;
}

static inline int rank_of(const Value *value) {
  return value->view.shape.rank;
}

static inline bool is_array(const Value *value) {
  return value->kind == VALUE_NUMBERS && rank_of(value) > 0;
}

static inline Type wider(Type a, Type b) {
  return a > b ? a : b;
}

// Whether NumPy may have bools here. A variable that is given both bools and numbers holds numbers
// in a compiled rule, so its type does not say.
static inline bool may_be_bool(const Value *value) {
  return value->type == TYPE_BOOL || value->array->is_widened;
}

static inline bool is_absent(const Value *value) {
  return !value || value->kind == VALUE_NONE;
}

bool is_known(const Value *value);
// Of a known value of rank 0.
double known_number(const Value *value);
// Each refuses a value of another kind. `role` is what it was wanted as, such as "a shape".
const Value *as_numbers(Translator *t, const Value *value);
double as_fixed_number(Translator *t, const Value *value, const char *role);
int32_t as_fixed_integer(Translator *t, const Value *value, const char *role);
Shape as_shape(Translator *t, const Value *value);
// The items of a tuple or a range, or the rows of an array.
const Value *as_tuple(Translator *t, const Value *value);
// A single bool.
const Value *as_condition(Translator *t, const Value *value);

// emit.c: writing nodes down

Node *emit(Translator *t, Op op);
// The view to read a value through. It refuses one that is stale.
View read_view(Translator *t, const Value *value);
// One operation, on inputs of the types that it takes, into a new array. Elementwise inputs are
// broadcast; the others must have their shapes already.
const Value *apply(Translator *t, Op op, const Value *a, const Value *b, const Value *c);
const Value *copy_of(Translator *t, const Value *value);
// A new array with one number in every element.
const Value *full(Translator *t, Type type, Shape shape, double value);
// Copies into an array that has the source's type, with no regard for aliases.
void store(Translator *t, const Value *target, const Value *source);
// What `target[...] = source` does.
void write_in_place(Translator *t, const Value *target, const Value *source);
Shape broadcast_shapes(Translator *t, Shape a, Shape b);
const Value *broadcast(Translator *t, const Value *value, Shape shape);

// aliases.c: arrays that NumPy would share

// Makes the arrays that would see a write to this one stale.
void note_write(Translator *t, const Value *target);
// Notes that in NumPy `a` may be the same array as `b`.
void note_alias(Translator *t, const Value *a, const Value *b);
bool may_alias(Translator *t, const Value *a, const Value *b);

// arithmetic.c: NumPy's rules for types

// Returns the value itself if it has the type already.
const Value *convert(Translator *t, const Value *value, Type type);
// The same for a conversion that the user wrote, after which NumPy has no bools there either.
const Value *cast(Translator *t, const Value *value, Type type);
// For an operation that means something else on bools, when all of its inputs may be bools. `what`
// names it. Stored sessions keep their bits, so the rule is refused only for new episodes.
void refuse_widened(Translator *t, const char *what);
// `b` is NULL for an operation with one input.
const Value *operate(Translator *t, Op op, const Value *a, const Value *b);
const Value *unary_operator(Translator *t, const char *symbol, const Value *a);
const Value *binary_operator(Translator *t, const char *symbol, const Value *a, const Value *b);
const Value *where(Translator *t, const Value *condition, const Value *a, const Value *b);
// Along the last axis. OP_ADD sums.
const Value *reduce(Translator *t, Op op, const Value *a);
const Value *matrix_product(Translator *t, const Value *a, const Value *b);

// indexing.c and shapes.c: choosing and arranging elements

// An element of an array is a view of it here, so that it can be written.
const Value *select_items(Translator *t, const Value *value, const Value *index);
const Value *subscript(Translator *t, const Value *value, const Value *index);
const Value *reshape(Translator *t, const Value *value, Shape shape);
const Value *flatten(Translator *t, const Value *value);
const Value *transpose(Translator *t, const Value *value);
const Value *concatenate(Translator *t, const Value *parts, int axis, bool adds_axis);
// An axis as the user gave it, which may count from the end.
int as_axis(Translator *t, const Value *value, int rank);

// flow.c: variables, and their values after branches and loops

Variable *variable_in(Translator *t, Frame *frame, const char *name);
void set_variable(Translator *t, Variable *variable, const Value *value);
// A new array over an attribute's storage, in the alias sets of both. Either may be NULL.
const Value *attribute_after(Translator *t, const Value *a, const Value *b);
// Translates both arms of a condition that is not known.
typedef void Arm(Translator *t, bool is_true, void *context);
void branch(Translator *t, const Value *condition, Arm *arm, void *context);
void repeat(Translator *t, int32_t trips, void (*body)(Translator *t, void *context),
            void *context);

// attributes.c: self

const Value *read_attribute(Translator *t, const char *name, bool is_to_write);
void assign_attribute(Translator *t, const char *name, const Value *value);
// Gives the class's values to the attributes that __init__ may leave unset.
void inherit_attributes(Translator *t);
// Makes a value a constant that nothing may write to. `owner` is what to call it.
void freeze(Translator *t, const Value *value, const char *owner);
// Decides, at the end of __init__, which attributes are state.
void choose_state_attributes(Translator *t);

// inputs.c: trial and step

// An array that the world gives. `name` is what to call it if the rule writes to it.
const Value *input(Translator *t, Region region, Type type, size_t count, const char *name);
const Value *member_of_trial(Translator *t, const char *name);
const Value *member_of_step(Translator *t, const char *name);
const Value *value_of_setting(Translator *t, const char *name);
// trial.seed % divisor, or the seed itself if `divisor` is NULL.
const Value *seed_value(Translator *t, const Value *divisor);

// expressions.c and statements.c

const Value *evaluate(Translator *t, const Syntax *node);
// The same, except that an attribute or its elements are given as they are stored.
const Value *evaluate_target(Translator *t, const Syntax *node);
void run(Translator *t, const Syntax *statements);

// calls.c

Frame *frame_new(Translator *t, const Syntax *function);

// The arguments of a call. Those that are named come last.
typedef struct {
  const Value **values;
  const char **names; // NULL for one that is not named
  size_t count;
} Arguments;

void add_argument(Translator *t, Arguments *arguments, const char *name, const Value *value);
// The arguments of a call, or the items of a tuple.
Arguments evaluate_list(Translator *t, const Syntax *list);
// Puts each argument in the slot of the parameter that it is for.
void match_arguments(Translator *t, const char *function, const Arguments *arguments,
                     const char *const *parameters, size_t count, const Value **slots);
const Value *call_function(Translator *t, const Value *function, const Arguments *arguments);
const Value *evaluate_call(Translator *t, const Syntax *node);

// functions.c: what NumPy, Python and the generator offer

// What a dotted name stands for, or NULL.
const Value *find_builtin(Translator *t, const char *path);
const Value *find_module(Translator *t, const char *path);
const Value *find_method(Translator *t, const Value *array, const char *name);
_Noreturn void refuse_builtin(Translator *t, const char *path);
const Value *call_builtin(Translator *t, const char *path, const Arguments *arguments);
