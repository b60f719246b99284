-- The session and tick that session.fork was given. `parent` cannot say: it is whichever session
-- recorded the past, and a fork of another user's session has none. The source may be deleted since.
ALTER TABLE sessions ADD COLUMN source INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN source_tick INTEGER NOT NULL DEFAULT 0;
