CREATE TABLE stats (
  account   TEXT PRIMARY KEY,
  name      TEXT NOT NULL,
  kills     BIGINT NOT NULL,
  deaths    BIGINT NOT NULL,
  headshots BIGINT NOT NULL,
  rounds    BIGINT NOT NULL,
  wins      BIGINT NOT NULL
);

CREATE INDEX leaders ON stats (kills DESC, deaths, account);
