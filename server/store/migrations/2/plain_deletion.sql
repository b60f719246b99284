-- A session that no fork reads goes at once, without first being marked as deleted.
CREATE TRIGGER session_removed_unmarked AFTER DELETE ON sessions WHEN NOT old.deleted BEGIN
  UPDATE usage SET sessions = sessions - 1 WHERE owner = old.owner;
END;
