CREATE TABLE incidents (
  number   BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at       BIGINT NOT NULL,
  account  TEXT NOT NULL,
  name     TEXT NOT NULL,
  folded   TEXT NOT NULL, -- the name with A to Z in lower case
  kind     TEXT NOT NULL,
  points   DOUBLE PRECISION NOT NULL,
  score    DOUBLE PRECISION NOT NULL, -- with these points
  kicked   BIGINT NOT NULL,
  evidence TEXT NOT NULL -- JSON
);

CREATE INDEX incidents_by_account ON incidents (account, number);

-- What staff have chosen.
CREATE TABLE choices (
  name  TEXT PRIMARY KEY,
  value TEXT NOT NULL
);
