-- An admin can make a link to another's work, which must not outlast their own right to see it.
ALTER TABLE shares ADD COLUMN maker INTEGER REFERENCES users ON DELETE CASCADE; -- unless the owner
CREATE INDEX shares_by_maker ON shares (maker) WHERE maker NOTNULL;
