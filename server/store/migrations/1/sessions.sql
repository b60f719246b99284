-- A moment of a session is (tick, changes): `changes` counts the commands so far that took no tick.

CREATE TABLE maps (
  digest TEXT PRIMARY KEY,
  payer INTEGER NOT NULL, -- whose quota it counts against: the first to store it
  world TEXT NOT NULL,
  json TEXT NOT NULL
) STRICT;

CREATE TABLE map_names (
  owner INTEGER NOT NULL,
  name TEXT NOT NULL,
  map TEXT NOT NULL REFERENCES maps,
  PRIMARY KEY (owner, name)
) STRICT;
CREATE INDEX map_names_by_map ON map_names (map);

CREATE TABLE sessions (
  id INTEGER PRIMARY KEY,
  owner INTEGER NOT NULL,
  -- A fork reads what came before its origin from its parent, which stays, hidden, while it does.
  parent INTEGER REFERENCES sessions,
  deleted INTEGER NOT NULL DEFAULT 0,
  origin_tick INTEGER NOT NULL,
  origin_changes INTEGER NOT NULL,
  first_tick INTEGER NOT NULL,
  world TEXT NOT NULL,
  controller TEXT NOT NULL,
  map TEXT NOT NULL REFERENCES maps,
  map_name TEXT,
  name TEXT,
  -- Where its stored history ends.
  tick INTEGER NOT NULL,
  changes INTEGER NOT NULL,
  episode INTEGER NOT NULL,
  seed INTEGER NOT NULL,
  outcome TEXT,
  last_call INTEGER NOT NULL,
  last_reward REAL NOT NULL,
  -- How it runs by itself.
  running INTEGER NOT NULL,
  rate REAL NOT NULL,
  until INTEGER NOT NULL,
  action REAL NOT NULL
) STRICT;
CREATE INDEX sessions_by_parent ON sessions (parent, origin_tick, origin_changes)
  WHERE parent IS NOT NULL;
CREATE INDEX sessions_by_owner ON sessions (owner) WHERE NOT deleted;
CREATE INDEX sessions_by_map ON sessions (map);
CREATE INDEX sessions_running ON sessions (id) WHERE running;

CREATE TABLE checkpoints (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  tick INTEGER NOT NULL,
  changes INTEGER NOT NULL,
  episode INTEGER NOT NULL,
  simulation_version INTEGER NOT NULL,
  hash INTEGER NOT NULL,
  spec TEXT NOT NULL, -- the world, the controller and every parameter, as JSON
  state BLOB NOT NULL, -- a Zstandard frame
  PRIMARY KEY (session, tick, changes)
) STRICT;

-- The commands from a moment on. One row starts where the last ended, and one at each checkpoint.
CREATE TABLE commands (
  session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
  tick INTEGER NOT NULL,
  changes INTEGER NOT NULL,
  bytes BLOB NOT NULL,
  PRIMARY KEY (session, tick, changes)
) STRICT;

-- A map is kept while a name or a session refers to it.
CREATE VIEW unused_maps AS SELECT digest FROM maps
  WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE map = digest)
    AND NOT EXISTS (SELECT 1 FROM map_names WHERE map = digest);

CREATE TRIGGER session_removed AFTER DELETE ON sessions BEGIN
  DELETE FROM maps WHERE digest = (SELECT digest FROM unused_maps WHERE digest = old.map);
END;

CREATE TRIGGER map_name_removed AFTER DELETE ON map_names BEGIN
  DELETE FROM maps WHERE digest = (SELECT digest FROM unused_maps WHERE digest = old.map);
END;
