-- Why the daemon itself paused a session's run; NULL if it did not.
ALTER TABLE sessions ADD COLUMN paused_by TEXT;
