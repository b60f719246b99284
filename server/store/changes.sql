-- The daemon keeps users, shares and usage in memory. These tables, which are no part of the file,
-- list the rows that it has yet to read, so that a change costs the same however many users there
-- are. At first that is every row.

CREATE TEMP TABLE changed_users (id INTEGER PRIMARY KEY);
INSERT INTO changed_users SELECT id FROM users;
CREATE TEMP TRIGGER user_added AFTER INSERT ON users BEGIN
  INSERT INTO changed_users VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TEMP TRIGGER user_changed AFTER UPDATE ON users BEGIN
  INSERT INTO changed_users VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TEMP TRIGGER user_removed AFTER DELETE ON users BEGIN
  INSERT INTO changed_users VALUES (old.id) ON CONFLICT DO NOTHING;
END;

CREATE TEMP TABLE changed_shares (id INTEGER PRIMARY KEY);
INSERT INTO changed_shares SELECT id FROM shares;
CREATE TEMP TRIGGER share_added AFTER INSERT ON shares BEGIN
  INSERT INTO changed_shares VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TEMP TRIGGER share_changed AFTER UPDATE ON shares BEGIN
  INSERT INTO changed_shares VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TEMP TRIGGER share_removed AFTER DELETE ON shares BEGIN
  INSERT INTO changed_shares VALUES (old.id) ON CONFLICT DO NOTHING;
END;

CREATE TEMP TABLE changed_usage (owner INTEGER PRIMARY KEY);
INSERT INTO changed_usage SELECT owner FROM usage;
CREATE TEMP TRIGGER usage_added AFTER INSERT ON usage BEGIN
  INSERT INTO changed_usage VALUES (new.owner) ON CONFLICT DO NOTHING;
END;
CREATE TEMP TRIGGER usage_changed AFTER UPDATE ON usage BEGIN
  INSERT INTO changed_usage VALUES (new.owner) ON CONFLICT DO NOTHING;
END;
