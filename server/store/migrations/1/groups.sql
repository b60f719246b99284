-- A group's members are the sessions with the `count` ids that follow its own.
CREATE TABLE groups (
  id INTEGER PRIMARY KEY,
  owner INTEGER NOT NULL,
  count INTEGER NOT NULL,
  world TEXT NOT NULL,
  controller TEXT NOT NULL,
  name TEXT,
  -- Written in one transaction with its members' histories.
  step INTEGER NOT NULL DEFAULT 0,
  last_call INTEGER NOT NULL DEFAULT 0,
  last_reply TEXT -- what a retry of the last call is answered with
) STRICT;
