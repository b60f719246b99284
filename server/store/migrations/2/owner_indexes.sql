-- So that removing a user reads only their rows, among them the deleted sessions that forks keep.
DROP INDEX sessions_by_owner;
CREATE INDEX sessions_by_owner ON sessions (owner, deleted);
CREATE INDEX groups_by_owner ON groups (owner);
CREATE INDEX maps_by_payer ON maps (payer);
