-- When a link was made, in seconds since 1970. Null for one from an earlier version.
ALTER TABLE shares ADD COLUMN created INTEGER;
