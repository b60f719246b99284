#include "access/user_name.h"

#include "maps/text.h"

#include <unictype.h>
#include <unistr.h>

bool user_name_check(const char *name, Error *error) {
  Text whole = text_of(name);
  if (u8_check((const uint8_t *)name, text_length(whole))) {
    return FAIL(error, ERROR_INVALID, "name", "a name is not UTF-8; save the file as UTF-8");
  }
  size_t letters = 0;
  bool plain = true;
  ucs4_t letter = 0;
  for (const uint8_t *at = (const uint8_t *)name; (at = u8_next(&letter, at)); letters++) {
    plain = plain && letter != '/' && !uc_is_cntrl(letter) && !uc_is_property_bidi_control(letter);
  }
  bool has_good_length = letters > 0 && letters <= USER_NAME_LETTERS_MAX;
  bool is_trimmed = text_length(text_trim(whole)) == text_length(whole);
  if (plain && has_good_length && is_trimmed) {
    return true;
  }
  return FAIL(error, ERROR_INVALID, "name",
              "\"%s\" cannot be a name. A name has 1 to %d characters, no / or control "
              "character, and no space at either end",
              text_excerpt(whole).text, USER_NAME_LETTERS_MAX);
}
