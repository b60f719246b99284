-- A checkpoint of a session that a rule drives refers to the rule's text by its digest.
ALTER TABLE checkpoints ADD COLUMN rule TEXT;
CREATE INDEX checkpoints_by_rule ON checkpoints (rule) WHERE rule IS NOT NULL;
