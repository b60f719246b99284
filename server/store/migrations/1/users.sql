-- Ids are never given out twice, so nothing passes to a newcomer. A digest is a token's hash.

CREATE TABLE users (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  admin INTEGER NOT NULL,
  digest BLOB, -- null while revoked, and for the owner, whose token is not in the store
  quotas TEXT NOT NULL DEFAULT '{}' -- those that differ from the daemon's, as JSON
) STRICT;
INSERT INTO users (id, name, admin) VALUES (1, 'owner', 1);

-- A share is with one member, with whoever holds a link's token, or else with all.
CREATE TABLE shares (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  owner INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
  kind TEXT NOT NULL,
  thing ANY NOT NULL, -- its id, or a map's name
  member INTEGER REFERENCES users ON DELETE CASCADE,
  digest BLOB
) STRICT;
CREATE UNIQUE INDEX shares_by_thing ON shares (owner, kind, thing, member);
CREATE INDEX shares_by_member ON shares (member, kind);
