// Micromouse mazes, drawn in text. Lines of posts alternate with lines of cells, north first:
//
//   o---o---o
//   | G     |
//   o---o   o
//   | S     |
//   o---o---o
//
// Posts may also be + or a full stop, and any equal distance apart.
#include "maps/formats.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
  CELL_MM = 180, // as in the classic contest
  ROBOT_RADIUS_MM = 30,
  SIDE_MAX = 256, // cells
  TITLE_LINES_MAX = 50,
};

enum { WALL_NORTH = 1, WALL_WEST = 2 };

typedef struct {
  int column, row; // from the north-west corner
} Cell;

typedef struct {
  size_t indent, pitch; // where the first post is in a line, and the distance to the next
  int columns, rows;
  // The walls of each cell, with one more row and column for those on the south and the east.
  uint8_t walls[SIDE_MAX + 1][SIDE_MAX + 1];
  bool has_start;
  Cell start;
  int goal_count;
  Cell goal_first, goal_last; // opposite corners of the rectangle around the goal cells
} Grid;

static bool is_post(char byte) {
  return byte == 'o' || byte == 'O' || byte == '+' || byte == '.';
}

// Editors strip the spaces from the end of a line.
static char byte_at(Text line, size_t at) {
  if (at >= text_length(line)) {
    return ' ';
  }
  return line.start[at];
}

static bool is_line_of_posts(Text line) {
  line = text_trim(line);
  if (text_length(line) < 3 || !is_post(*line.start)) {
    return false;
  }
  for (const char *at = line.start; at < line.end; at++) {
    if (!is_post(*at) && *at != '-' && *at != ' ') {
      return false;
    }
  }
  return memchr(line.start, '-', text_length(line)) != NULL;
}

static bool take_filled_line(Lines *lines, Text *line) {
  while (lines_take(lines, line)) {
    if (text_length(text_trim(*line)) > 0) {
      return true;
    }
  }
  return false;
}

// Passes over any title, and takes the maze's northern side.
static bool take_first_posts(Lines *lines, Text *line) {
  while (lines->number < TITLE_LINES_MAX && lines_take(lines, line)) {
    if (is_line_of_posts(*line)) {
      return true;
    }
  }
  return false;
}

bool is_micromouse(const MapSource *source) {
  Lines lines = {.rest = source->content};
  Text line;
  return take_first_posts(&lines, &line) && take_filled_line(&lines, &line) &&
         memchr(line.start, '|', text_length(line));
}

static bool measure_grid(Grid *grid, Text line, size_t number, Error *error) {
  Text posts = text_trim(line);
  grid->indent = (size_t)(posts.start - line.start);
  grid->pitch = 2;
  while (grid->pitch < text_length(posts) && !is_post(posts.start[grid->pitch])) {
    grid->pitch++;
  }
  // Rounded up, so that a last post that is missing is named as the fault.
  size_t columns = (text_length(posts) + grid->pitch - 2) / grid->pitch;
  if (columns > SIDE_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "line %zu: the maze is wider than the limit of %d cells",
                number, SIDE_MAX);
  }
  grid->columns = (int)columns;
  return true;
}

static size_t post_at(const Grid *grid, int column) {
  return grid->indent + (size_t)column * grid->pitch;
}

static bool refuse_byte(Text line, size_t number, size_t at, const char *expected, Error *error) {
  char byte = byte_at(line, at);
  return FAIL(error, ERROR_INVALID, "",
              "line %zu, column %zu: a micromouse maze has %s here, not \"%s\"", number, at + 1,
              expected, text_excerpt((Text){&byte, &byte + 1}).text);
}

static bool check_margins(const Grid *grid, Text line, size_t number, Error *error) {
  Text drawn = text_trim(line);
  size_t first = (size_t)(drawn.start - line.start);
  size_t last = (size_t)(drawn.end - line.start) - 1;
  if (first < grid->indent) {
    return refuse_byte(line, number, first, "nothing", error);
  }
  if (last > post_at(grid, grid->columns)) {
    return refuse_byte(line, number, last, "nothing", error);
  }
  return true;
}

// The walls along the north of row number `grid->rows`.
static bool read_posts(Grid *grid, Text line, size_t number, Error *error) {
  for (int column = 0; column <= grid->columns; column++) {
    size_t post = post_at(grid, column);
    if (!is_post(byte_at(line, post))) {
      return refuse_byte(line, number, post, "a post", error);
    }
    bool has_wall = byte_at(line, post + 1) == '-';
    for (size_t at = post + 1; at < post + grid->pitch; at++) {
      if (byte_at(line, at) != (has_wall ? '-' : ' ')) {
        return refuse_byte(line, number, at, "a whole wall or none", error);
      }
    }
    if (has_wall) {
      grid->walls[grid->rows][column] |= WALL_NORTH;
    }
  }
  return check_margins(grid, line, number, error);
}

// Cells are read from the north-west, so only the columns can come out of order.
static void mark_goal(Grid *grid, Cell cell) {
  if (grid->goal_count++ == 0) {
    grid->goal_first = grid->goal_last = cell;
  }
  if (cell.column < grid->goal_first.column) {
    grid->goal_first.column = cell.column;
  }
  if (cell.column > grid->goal_last.column) {
    grid->goal_last.column = cell.column;
  }
  grid->goal_last.row = cell.row;
}

static bool read_marks(Grid *grid, Cell cell, Text line, size_t number, Error *error) {
  bool is_goal = false;
  for (size_t at = post_at(grid, cell.column) + 1; at < post_at(grid, cell.column + 1); at++) {
    int mark = toupper((unsigned char)byte_at(line, at));
    if (mark == 'G') {
      is_goal = true;
    } else if (mark == 'S' && grid->has_start) {
      return FAIL(error, ERROR_INVALID, "", "line %zu: the maze has a second start", number);
    } else if (mark == 'S') {
      grid->has_start = true;
      grid->start = cell;
    } else if (mark != ' ') {
      return refuse_byte(line, number, at, "S, G or a space", error);
    }
  }
  if (is_goal) {
    mark_goal(grid, cell);
  }
  return true;
}

static bool read_cells(Grid *grid, Text line, size_t number, Error *error) {
  if (grid->rows == SIDE_MAX) {
    return FAIL(error, ERROR_LIMIT, "", "line %zu: the maze is longer than the limit of %d cells",
                number, SIDE_MAX);
  }
  for (int column = 0; column <= grid->columns; column++) {
    char side = byte_at(line, post_at(grid, column));
    if (side == '|') {
      grid->walls[grid->rows][column] |= WALL_WEST;
    } else if (side != ' ') {
      return refuse_byte(line, number, post_at(grid, column), "| or a space", error);
    }
    if (column < grid->columns &&
        !read_marks(grid, (Cell){column, grid->rows}, line, number, error)) {
      return false;
    }
  }
  grid->rows++;
  return check_margins(grid, line, number, error);
}

// A caption may follow the maze, but no more of a drawing.
static bool check_caption(Lines lines, Text line, Error *error) {
  do {
    if (is_line_of_posts(line)) {
      return FAIL(error, ERROR_INVALID, "",
                  "line %zu: these posts have no line of cells above them; a file holds one maze",
                  lines.number);
    }
  } while (lines_take(&lines, &line));
  return true;
}

static bool read_grid(Grid *grid, Text text, Error *error) {
  Lines lines = {.rest = text};
  Text line = {0};
  take_first_posts(&lines, &line);
  if (!measure_grid(grid, line, lines.number, error) ||
      !read_posts(grid, line, lines.number, error)) {
    return false;
  }
  while (take_filled_line(&lines, &line)) {
    if (!memchr(line.start, '|', text_length(line))) {
      return check_caption(lines, line, error);
    }
    if (!read_cells(grid, line, lines.number, error)) {
      return false;
    }
    if (!take_filled_line(&lines, &line)) {
      return FAIL(error, ERROR_INVALID, "",
                  "line %zu: the maze ends without its last line of posts", lines.number);
    }
    if (!read_posts(grid, line, lines.number, error)) {
      return false;
    }
  }
  return true;
}

static bool has_wall(const Grid *grid, Cell cell, int side) {
  return grid->walls[cell.row][cell.column] & side;
}

// Adds the wall that begins at this cell's north-west post, joined with all that continue it.
static bool add_run(Grid *grid, Cell from, int side, MazeMap *maze, Error *error) {
  Cell to = from;
  while (has_wall(grid, to, side)) {
    grid->walls[to.row][to.column] &= (uint8_t)~side;
    if (side == WALL_NORTH) {
      to.column++;
    } else {
      to.row++;
    }
  }
  double ends[] = {from.column * CELL_MM, (grid->rows - from.row) * CELL_MM, to.column * CELL_MM,
                   (grid->rows - to.row) * CELL_MM};
  return maze_add_wall(maze, ends, 0, error);
}

// This takes the walls out of the grid.
static bool add_walls(Grid *grid, MazeMap *maze, Error *error) {
  for (int row = 0; row <= grid->rows; row++) {
    for (int column = 0; column <= grid->columns; column++) {
      for (int side = WALL_NORTH; side <= WALL_WEST; side++) {
        Cell cell = {column, row};
        if (has_wall(grid, cell, side) && !add_run(grid, cell, side, maze, error)) {
          return false;
        }
      }
    }
  }
  return true;
}

// With no S, a mouse starts in the south-west corner. It faces the first open side, clockwise from
// the north.
static Pose find_start(const Grid *grid) {
  Cell cell = grid->has_start ? grid->start : (Cell){0, grid->rows - 1};
  double heading = M_PI;
  if (!has_wall(grid, cell, WALL_NORTH)) {
    heading = M_PI / 2;
  } else if (!has_wall(grid, (Cell){cell.column + 1, cell.row}, WALL_WEST)) {
    heading = 0;
  } else if (!has_wall(grid, (Cell){cell.column, cell.row + 1}, WALL_NORTH)) {
    heading = -M_PI / 2;
  }
  return stored_pose((cell.column + 0.5) * CELL_MM, (grid->rows - cell.row - 0.5) * CELL_MM,
                     heading);
}

// In a contest the goal is the room of four cells at the centre, so many files leave it unmarked.
static void mark_central_room(Grid *grid) {
  if (grid->columns % 2 != 0 || grid->rows % 2 != 0 || grid->columns < 4 || grid->rows < 4) {
    return;
  }
  Cell south_east = {grid->columns / 2, grid->rows / 2};
  Cell north_west = {south_east.column - 1, south_east.row - 1};
  if (has_wall(grid, south_east, WALL_NORTH | WALL_WEST) ||
      has_wall(grid, (Cell){north_west.column, south_east.row}, WALL_NORTH) ||
      has_wall(grid, (Cell){south_east.column, north_west.row}, WALL_WEST)) {
    return;
  }
  grid->goal_count = 4;
  grid->goal_first = north_west;
  grid->goal_last = south_east;
}

// The goal is the largest circle within the goal cells.
static bool place_goal(Grid *grid, MazeMap *maze, Error *error) {
  if (grid->goal_count == 0) {
    mark_central_room(grid);
  }
  if (grid->goal_count == 0) {
    return true;
  }
  int across = grid->goal_last.column - grid->goal_first.column + 1;
  int down = grid->goal_last.row - grid->goal_first.row + 1;
  if (across * down != grid->goal_count) {
    return FAIL(error, ERROR_INVALID, "",
                "the %d cells marked G must fill a rectangle, since a map has one goal",
                grid->goal_count);
  }
  maze->has_goal = true;
  maze->goal.x = stored_number((grid->goal_first.column + across / 2.0) * CELL_MM);
  maze->goal.y = stored_number((grid->rows - grid->goal_first.row - down / 2.0) * CELL_MM);
  maze->goal_radius = stored_number(fmin(across, down) * CELL_MM / 2);
  return true;
}

static bool build_maze(Grid *grid, MazeMap *maze, Error *error) {
  maze->start = find_start(grid);
  return place_goal(grid, maze, error) && add_walls(grid, maze, error);
}

bool draft_from_micromouse(MapDraft *draft, const MapSource *source, Error *error) {
  Grid *grid = calloc(1, sizeof *grid);
  if (!grid) {
    return FAIL_NO_MEMORY(error);
  }
  bool built = read_grid(grid, source->content, error) && build_maze(grid, draft->data, error);
  free(grid);
  return built && draft_size_robot(draft, ROBOT_RADIUS_MM, error);
}
