CREATE TABLE incidents (
  number   INTEGER PRIMARY KEY AUTOINCREMENT,
  at       INTEGER NOT NULL,
  account  TEXT NOT NULL,
  name     TEXT NOT NULL,
  folded   TEXT NOT NULL, -- the name with A to Z in lower case
  kind     TEXT NOT NULL,
  points   REAL NOT NULL,
  score    REAL NOT NULL, -- with these points
  kicked   INTEGER NOT NULL,
  evidence TEXT NOT NULL -- JSON
) STRICT;

CREATE INDEX incidents_by_account ON incidents (account, number);

-- What staff have chosen.
CREATE TABLE choices (
  name  TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT;
