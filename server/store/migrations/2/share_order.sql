-- So that a page of what a member was given is read in order, however much else they were.
DROP INDEX shares_by_member;
CREATE INDEX shares_by_member ON shares (member, kind, digest, thing);
