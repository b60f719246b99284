-- A rule's text is stored once, as a row of `maps` whose world is 'rule'. A checkpoint of a session
-- that the rule drives refers to it by its digest.
ALTER TABLE checkpoints ADD COLUMN rule TEXT;
CREATE INDEX checkpoints_by_rule ON checkpoints (rule) WHERE rule IS NOT NULL;

DROP VIEW unused_maps;
CREATE VIEW unused_maps AS SELECT digest FROM maps
  WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE map = digest)
    AND NOT EXISTS (SELECT 1 FROM map_names WHERE map = digest)
    AND NOT EXISTS (SELECT 1 FROM checkpoints WHERE rule = digest);

CREATE TRIGGER rule_checkpoint_removed AFTER DELETE ON checkpoints WHEN old.rule IS NOT NULL BEGIN
  DELETE FROM maps WHERE digest = (SELECT digest FROM unused_maps WHERE digest = old.rule);
END;
