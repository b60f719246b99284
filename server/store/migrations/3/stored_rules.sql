-- Maps and rules are both documents: JSON that is kept once, by its digest, for as long as a name or
-- a session refers to it. Each owner has one set of names for maps, and another for rules.

DROP TRIGGER session_removed;
DROP TRIGGER map_name_removed;
DROP VIEW unused_maps;
ALTER TABLE maps RENAME TO documents;

CREATE TABLE names (
  owner INTEGER NOT NULL,
  kind TEXT NOT NULL, -- 'map' or 'rule', as in `shares`
  name TEXT NOT NULL,
  document TEXT NOT NULL REFERENCES documents,
  PRIMARY KEY (owner, kind, name)
) STRICT;
CREATE INDEX names_by_document ON names (document);
INSERT INTO names SELECT owner, 'map', name, map FROM map_names;
DROP TABLE map_names;

CREATE VIEW unused_documents AS SELECT digest FROM documents
  WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE map = digest)
    AND NOT EXISTS (SELECT 1 FROM names WHERE document = digest)
    AND NOT EXISTS (SELECT 1 FROM checkpoints WHERE rule = digest);

CREATE TRIGGER session_removed AFTER DELETE ON sessions BEGIN
  DELETE FROM documents WHERE digest = (SELECT digest FROM unused_documents WHERE digest = old.map);
END;

CREATE TRIGGER name_removed AFTER DELETE ON names BEGIN
  DELETE FROM documents
    WHERE digest = (SELECT digest FROM unused_documents WHERE digest = old.document);
END;

CREATE TRIGGER rule_checkpoint_removed AFTER DELETE ON checkpoints WHEN old.rule IS NOT NULL BEGIN
  DELETE FROM documents WHERE digest = (SELECT digest FROM unused_documents WHERE digest = old.rule);
END;
