// SQLite believes whatever it reads. These two VFSs, which wrap its default one, keep a checksum at
// the end of each page, and so cover every table and index alike.
#pragma once

#include <stdbool.h>

// SQLite must be told to use pages of this size, and to leave the trailer of each alone.
enum { PAGE_BYTES = 4096, PAGE_TRAILER_BYTES = 16 };

// Writes checksums. A page that is read with one flipped bit is corrected, and one with more damage
// fails with SQLITE_CORRUPT.
#define VFS_CHECKED "hebbd"
// Writes checksums, but reads pages as they are: for copying a store that has none, and for
// making tables.
#define VFS_UNCHECKED "hebbd-unchecked"

// Once, before any connection is opened.
void checksums_register(void);

// Whether a page is as it was written, once any single flipped bit has been corrected.
bool page_correct(void *page);
