-- What each owner has stored. Triggers keep it, since counting rows would make start-up grow with
-- the store. A row of history is reckoned at its contents and 64 bytes.
CREATE TABLE usage (
  owner INTEGER PRIMARY KEY,
  sessions INTEGER NOT NULL,
  bytes INTEGER NOT NULL
) STRICT;

CREATE TRIGGER session_added AFTER INSERT ON sessions BEGIN
  INSERT INTO usage VALUES (new.owner, 1, 0) ON CONFLICT DO UPDATE SET sessions = sessions + 1;
END;

CREATE TRIGGER session_deleted AFTER UPDATE OF deleted ON sessions BEGIN
  UPDATE usage SET sessions = sessions - 1 WHERE owner = new.owner;
END;

-- While the session is still there to say whose they were.
CREATE TRIGGER session_removing BEFORE DELETE ON sessions BEGIN
  DELETE FROM checkpoints WHERE session = old.id;
  DELETE FROM commands WHERE session = old.id;
END;

CREATE TRIGGER checkpoint_added AFTER INSERT ON checkpoints BEGIN
  UPDATE usage SET bytes = bytes + (64 + length(new.spec) + length(new.state))
    WHERE owner = (SELECT owner FROM sessions WHERE id = new.session);
END;

CREATE TRIGGER checkpoint_removed AFTER DELETE ON checkpoints BEGIN
  UPDATE usage SET bytes = bytes - (64 + length(old.spec) + length(old.state))
    WHERE owner = (SELECT owner FROM sessions WHERE id = old.session);
END;

CREATE TRIGGER commands_added AFTER INSERT ON commands BEGIN
  UPDATE usage SET bytes = usage.bytes + (64 + length(new.bytes))
    WHERE owner = (SELECT owner FROM sessions WHERE id = new.session);
END;

CREATE TRIGGER commands_removed AFTER DELETE ON commands BEGIN
  UPDATE usage SET bytes = usage.bytes - (64 + length(old.bytes))
    WHERE owner = (SELECT owner FROM sessions WHERE id = old.session);
END;

CREATE TRIGGER map_added AFTER INSERT ON maps BEGIN
  INSERT INTO usage VALUES (new.payer, 0, length(new.json))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER map_removed AFTER DELETE ON maps BEGIN
  UPDATE usage SET bytes = bytes - length(old.json) WHERE owner = old.payer;
END;

CREATE TRIGGER group_moved AFTER UPDATE OF last_reply ON groups BEGIN
  UPDATE usage SET bytes = bytes + ifnull(length(new.last_reply), 0) - ifnull(length(old.last_reply), 0)
    WHERE owner = new.owner;
END;

CREATE TRIGGER group_removed AFTER DELETE ON groups BEGIN
  UPDATE usage SET bytes = bytes - ifnull(length(old.last_reply), 0) WHERE owner = old.owner;
END;
