-- The action that a running session holds has up to four values. `action` is the first.
ALTER TABLE sessions ADD COLUMN action_2 REAL NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN action_3 REAL NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN action_4 REAL NOT NULL DEFAULT 0;
