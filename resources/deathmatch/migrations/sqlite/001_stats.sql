CREATE TABLE stats (
  account   TEXT PRIMARY KEY,
  name      TEXT NOT NULL,
  kills     INTEGER NOT NULL,
  deaths    INTEGER NOT NULL,
  headshots INTEGER NOT NULL,
  rounds    INTEGER NOT NULL,
  wins      INTEGER NOT NULL
) STRICT;

CREATE INDEX leaders ON stats (kills DESC, deaths, account);
