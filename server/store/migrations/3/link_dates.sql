-- In seconds since 1970. Null for a link from an earlier version, and for a share that is no link.
ALTER TABLE shares ADD COLUMN created INTEGER;
