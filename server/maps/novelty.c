// The maze files of Lehman and Stanley's novelty search: a header, then x1 y1 x2 y2 for each wall.
//
//   short header:                       count, start x y, degrees, goal x y
//   long header:  flag, step limit, and count, start x y, degrees, goal x y, point of interest x y
#include "maps/formats.h"
#include "maps/numerals.h"

#include <string.h>

enum {
  SHORT_HEADER = 6,
  LONG_HEADER = 10,
  DEFAULT_STEPS = 400,
  GOAL_RADIUS = 5,
};

// The words of a file, past its comments.
typedef struct {
  Lines lines;
  Text line; // what is left of the current one
  bool decimal_commas;
  Numerals numerals;
} Words;

static bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

static bool separates(const Words *words, Text line, const char *at) {
  if (*at == ',') {
    return !(words->decimal_commas && at > line.start && at + 1 < line.end && is_digit(at[-1]) &&
             is_digit(at[1]));
  }
  return (unsigned char)*at <= ' ' || *at == ';' || *at == '"' || *at == '|' || *at == '\xc2' ||
         *at == '\xa0'; // the last two make a no-break space
}

static bool take_from_line(Words *words, Text *word) {
  Text line = words->line;
  const char *at = line.start;
  while (at < line.end && separates(words, line, at)) {
    at++;
  }
  word->start = at;
  while (at < line.end && *at != '#' && !separates(words, line, at)) {
    at++;
  }
  words->line.start = word->end = at;
  return text_length(*word) > 0;
}

static bool take_word(Words *words, Text *word) {
  while (!take_from_line(words, word)) {
    if (!lines_take(&words->lines, &words->line)) {
      return false;
    }
  }
  return true;
}

// Numbers up to the first word that is not one, and at most `most`.
static size_t count_on_line(Words words, size_t most) {
  size_t count = 0;
  for (Text word; count < most && take_from_line(&words, &word) && is_numeral(word);) {
    count++;
  }
  return count;
}

// A comma between digits is a decimal mark if some line holds a wall without its help.
static bool has_decimal_commas(Text text) {
  Words words = {.lines.rest = text, .decimal_commas = true};
  while (lines_take(&words.lines, &words.line)) {
    if (count_on_line(words, 4) == 4) {
      return true;
    }
  }
  return false;
}

static bool holds_only_numbers(Words words) {
  size_t count = 0;
  for (Text word; take_from_line(&words, &word); count++) {
    if (!is_numeral(word)) {
      return false;
    }
  }
  return count > 0;
}

// Stops at the first line of numbers, past any title.
static bool find_header(Words *words) {
  while (lines_take(&words->lines, &words->line)) {
    if (holds_only_numbers(*words)) {
      return true;
    }
  }
  return false;
}

// The numbers of one item share a line, so that a missing one is caught where it is missing.
static bool read_item(Words *words, const char *what, size_t count, double *values, Error *error) {
  for (size_t i = 0; i < count; i++) {
    Text word;
    if (i == 0 && !take_word(words, &word)) {
      return FAIL(error, ERROR_INVALID, "", "line %zu: the file ends before %s",
                  words->lines.number, what);
    }
    if (i > 0 && !take_from_line(words, &word)) {
      return FAIL(error, ERROR_INVALID, "", "line %zu: %s needs %zu numbers, and has %zu",
                  words->lines.number, what, count, i);
    }
    if (!numerals_read(&words->numerals, word, words->lines.number, what, &values[i], error)) {
      return false;
    }
  }
  return true;
}

static bool read_whole(Words *words, const char *what, int low, int high, int *whole,
                       Error *error) {
  double value = 0;
  if (!read_item(words, what, 1, &value, error)) {
    return false;
  }
  if (value < low || value > high || value != floor(value)) {
    return FAIL(error, value > high ? ERROR_LIMIT : ERROR_INVALID, "",
                "line %zu: %s must be a whole number from %d to %d, not %.15g", words->lines.number,
                what, low, high, value);
  }
  *whole = (int)value;
  return true;
}

// Only a maze of one wall or none opens with a number that could be the flag. Its start follows on
// one line, and the file is over by the time that a long header would be.
static bool has_long_header(Words words) {
  Text word;
  double first = 0;
  if (!read_item(&words, "", 1, &first, &(Error){0}) || (first != 0 && first != 1) ||
      !take_word(&words, &word)) {
    return false;
  }
  bool second_ends_line = count_on_line(words, 1) == 0;
  size_t count = 2;
  while (count <= LONG_HEADER && take_word(&words, &word)) {
    count++;
  }
  return second_ends_line || count > LONG_HEADER;
}

typedef struct {
  int crash_ends, steps, wall_count;
  size_t count_line, start_line;
  double start[2], degrees, goal[2];
} Header;

static bool read_header(Words *words, Header *header, Error *error) {
  bool is_long = has_long_header(*words);
  if (is_long && !(read_whole(words, "the flag", 0, 1, &header->crash_ends, error) &&
                   read_whole(words, "the step limit", 1, MAP_NUMBER_MAX, &header->steps, error))) {
    return false;
  }
  if (!read_whole(words, "the wall count", 0, MAZE_WALLS_MAX, &header->wall_count, error)) {
    return false;
  }
  header->count_line = words->lines.number;
  if (!read_item(words, "the start", 2, header->start, error)) {
    return false;
  }
  header->start_line = words->lines.number;
  return read_item(words, "the heading", 1, &header->degrees, error) &&
         read_item(words, "the goal", 2, header->goal, error) &&
         (!is_long || read_item(words, "the point of interest", 2, (double[2]){0}, error));
}

static bool read_walls(Words *words, MazeMap *maze, Error *error) {
  for (Text word; take_word(words, &word);) {
    words->line.start = word.start;
    double ends[4];
    if (!read_item(words, "a wall", 4, ends, error) ||
        !maze_add_wall(maze, ends, words->lines.number, error)) {
      return false;
    }
  }
  return true;
}

bool draft_from_novelty(MapDraft *draft, const MapSource *source, Error *error) {
  Text text = source->content;
  Words words = {.lines.rest = text, .decimal_commas = has_decimal_commas(text)};
  bool found = find_header(&words);
  size_t opening = count_on_line(words, SHORT_HEADER);
  if (!found || opening == 4 || opening == 5) {
    return FAIL(error, ERROR_INVALID, "",
                "this is not a map that hebbd reads: JSON begins with {, XML with <Map>, a novelty "
                "search maze with its wall count, a micromouse maze with o---o, a ROS map with "
                "image:, and a table of readings with a header that names x, y, light and sound. "
                "Name other titles with --column or in columns");
  }
  Header header = {.steps = DEFAULT_STEPS};
  MazeMap *maze = draft->data;
  if (!read_header(&words, &header, error) || !read_walls(&words, maze, error) ||
      !numerals_agree(&words.numerals, error)) {
    return false;
  }
  if (maze->wall_count != (size_t)header.wall_count) {
    return FAIL(error, ERROR_INVALID, "", "line %zu: the wall count is %d, but the file lists %zu",
                header.count_line, header.wall_count, maze->wall_count);
  }
  maze->start = stored_pose(header.start[0], header.start[1], header.degrees * (M_PI / 180));
  maze->start_line = header.start_line;
  maze->has_goal = true;
  maze->goal = (Vector){stored_number(header.goal[0]), stored_number(header.goal[1])};
  maze->goal_radius = GOAL_RADIUS;
  // That simulator's robot, at its top speed. It turns by 3 degrees at most, but can slow down to
  // do so, which ours cannot.
  return draft_set_params(draft, error,
                          "{\"robot_radius\":8,\"robot_speed\":3,\"turn_rate\":15,\"ray_count\":5,"
                          "\"ray_length\":100,\"on_contact\":\"%s\",\"eval_ticks\":%d}",
                          header.crash_ends ? "end" : "stop", header.steps);
}
