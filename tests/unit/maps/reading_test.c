#include "arena/arena.h"
#include "base/random.h"
#include "maps/maps.h"
#include "maze/maze.h"
#include "suite.h"
#include "worlds/worlds.h"

#include <stdlib.h>
#include <string.h>

static void assert_reads_back(const Map *map) {
  Error error = {0};
  Map *again = map_read_text(map->json, map->json_length, &error);
  ck_assert_msg(again, "%s", error.message);
  ck_assert(again->world == map->world && !again->data == !map->data);
  ck_assert(strcmp(again->json, map->json) == 0 && strcmp(again->digest, map->digest) == 0);
  map_release(again);
}

TEST(builtin_maps_are_shared_and_read_back) {
  size_t count = 0;
  for (const World *const *world = worlds; *world; world++) {
    for (size_t i = 0; map_builtin_name(*world, i); i++, count++) {
      Map *map = map_builtin(map_builtin_name(*world, i), &(Error){0});
      Map *same = map_builtin(map_builtin_name(*world, i), &(Error){0});
      ck_assert(map == same && map->world == *world);
      assert_reads_back(map);
      map_release(map);
      map_release(same);
    }
  }
  ck_assert_uint_eq(count, 6);
  ck_assert_str_eq(map_builtin_name(&maze_world, 0), "two-detours");
  ck_assert_str_eq(map_builtin_name(&arena_world, 0), "open-floor");
}

TEST(a_mistyped_name_gets_the_nearest) {
  Error error;
  ck_assert_ptr_null(map_builtin("two_detour", &error));
  ck_assert(error.kind == ERROR_NOT_FOUND && strstr(error.message, "\"two-detours\"?"));
}

TEST(equal_maps_have_equal_digests_however_they_are_written) {
  static const char *const texts[] = {
      "{\"walls\":[[0,0,1.5,2]],\"start\":{\"x\":3,\"y\":4,\"heading\":0}}",
      ("{\"start\": {\"heading\": -0.0, \"y\": 4, \"x\": 3e0}, \"walls\": [[-0, 0, 1.50, 2]],"
       " \"crumbs\": [], \"params\": {}}"),
      "{\"walls\":[[0,0,1.5,2.000001]],\"start\":{\"x\":3,\"y\":4,\"heading\":0}}",
  };
  Map *maps[3];
  for (int i = 0; i < 3; i++) {
    maps[i] = map_read_text(texts[i], strlen(texts[i]), &(Error){0});
  }
  ck_assert_str_eq(maps[0]->digest, maps[1]->digest);
  ck_assert_str_ne(maps[0]->digest, maps[2]->digest);
  for (int i = 0; i < 3; i++) {
    map_release(maps[i]);
  }
}

static const char *const samples[] = {
    ("{\"walls\":[[0,0,90,0.5]],\"start\":{\"x\":20,\"y\":25,\"heading\":7},\"crumbs\":[[1,2]],"
     "\"gates\":[{\"name\":\"a\",\"kind\":\"lap\",\"line\":[5,0,5,9]}],\"params\":{\"ray_count\":3}"
     ","
     "\"goal\":{\"x\":1,\"y\":2,\"radius\":0.000001},\"lap_center\":{\"x\":1,\"y\":1}}"),
    ("{\"light\":{\"left\":0,\"bottom\":0,\"right\":1,\"top\":1,\"columns\":2,\"rows\":2,"
     "\"headings\":1,\"values\":[1,2,3,4]},\"sound\":{\"left\":0,\"bottom\":0,\"right\":1,\"top\":"
     "1,"
     "\"columns\":2,\"rows\":2,\"headings\":1,\"values\":\"AACAPwAAAEAAAEBAAACAQA==\"}}"),
    "# walls\n2\n30 22\n90\n70 10\n5 5 95 5\n95 5 95,5 35\n",
    "1\n400\n1\n30 22\n0\n70 10\n70 10\n5 5 95 5\n",
    ("<?xml version=\"1.0\"?>\n<Map><Robot><X>1</X><Y>2</Y><Angle>30</Angle></Robot>\n<Entity "
     "Type=\"Wall\"><X>5</X><Y>6</Y><RelX>7.5</RelX><RelY>1E-11</RelY></Entity></Map>"),
    "x,y,heading,light,sound\nm,m,deg,,\n0,0,0,1,2\n0,1,90,\"3\",4\n1,0,180,5,6\n1,1,0,,8\n",
    "x (cm);y (cm);light;sound\n0;0;1,5;2\n10;0;3;4\n0;25;5;6\n30;25;7;8\n",
    "n,x,y,light,sound\n1,0,0,1,2\n2,0,0,3,4\n3,1,0,5,6\n4,1,1,7,8\n",
    "o---o---o\n| G     |\no---o   o\n| S     |\no---o---o\n",
    "P1\n5 3\n00100\n01000\n00010\n",
    "P2\n3 2\n9\n9 0 9\n9 9 9",
};

static size_t damage(char *text, size_t length, Random *random) {
  static const char bytes[] = "0123456789-+.,;e \t\n\r\"#<>/[]{}:&\xc2\xa0\xff";
  size_t at = random_below(random, (uint32_t)length);
  uint32_t kind = random_below(random, 8);
  if (kind == 0) {
    return at + 1;
  }
  if (kind <= 2 && length > 1) {
    memmove(text + at, text + at + 1, length - at - 1);
    return length - 1;
  }
  if (kind <= 5) {
    memmove(text + at + 1, text + at, length++ - at);
  }
  text[at] = bytes[random_below(random, sizeof bytes)];
  return length;
}

TEST_EACH(a_damaged_file_is_refused_with_a_reason_or_reads_back, sizeof samples / sizeof *samples) {
  Random random = random_stream((uint64_t)_i, "damage");
  int accepted = 0;
  for (int round = 0; round < 600; round++) {
    char text[512];
    size_t length = strlen(samples[_i]);
    memcpy(text, samples[_i], length);
    for (int i = round ? 1 + round % 3 : 0; i > 0; i--) {
      length = damage(text, length, &random);
    }
    // At the very end of a block, where a sanitizer sees any reading past it.
    char *exact = memcpy(malloc(length), text, length);
    Error error = {0};
    Map *map = map_read_text(exact, length, &error);
    free(exact);
    ck_assert_msg(map || (round > 0 && error.message[0]), "round %d: %s", round, error.message);
    if (map) {
      assert_reads_back(map);
      accepted++;
    }
    map_release(map);
  }
  ck_assert(accepted > 1 && accepted < 600);
}
