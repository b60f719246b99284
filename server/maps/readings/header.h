// The header of a table of readings: which column holds what, and in which unit.
#pragma once

#include "maps/maps.h"
#include "maps/readings/cells.h"

typedef enum { COLUMN_X, COLUMN_Y, COLUMN_HEADING, COLUMN_LIGHT, COLUMN_SOUND, COLUMNS } Column;

extern const char *const column_names[COLUMNS];

// How well a title matches a column. The best match wins, so "x_error" gives way to "x (cm)", and
// "angle" to "heading".
typedef enum { MATCH_NONE, MATCH_PREFIX, MATCH_SYNONYM, MATCH_EXACT, MATCH_NAMED } Match;

typedef struct {
  Match match;
  size_t index; // among the table's columns
  Excerpt title;
  double scale;      // to metres or radians; 0 if the title names no unit that is known
  bool is_ambiguous; // another title matches as well
} Title;

typedef struct {
  Title of[COLUMNS];
  size_t count; // of the table's columns, used or not
  char separator;
  Text line;
  Lines below;
  bool is_heading_settled; // the user has named its column, or said that there is none
} Header;

// Finds the header near the top, and refuses one that lacks a column or leaves one in doubt.
// `cells` is working memory.
bool header_read(Header *header, const MapSource *source, Cells *cells, Error *error);

// The title of the table's column number `index`.
Excerpt header_title(const Header *header, size_t index, Cells *cells);

// Whether any word of a title is among `words`, which end with NULL.
bool title_has_word(Text title, const char *const *words);

// Refuses a table whose column `title` may or may not be its heading, and says how to settle that.
bool refuse_doubtful_heading(const char *title, const char *reason, Error *error);
