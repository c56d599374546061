-- The name with which each account last joined, so that an admin can find it.
CREATE TABLE names (
  account TEXT PRIMARY KEY,
  name    TEXT NOT NULL,
  folded  TEXT NOT NULL -- with A to Z in lower case
) STRICT;
