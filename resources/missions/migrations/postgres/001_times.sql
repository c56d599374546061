-- course is a digest of what was raced, so a changed course starts a new table and an undone change finds its old one.
CREATE TABLE times (
  game    TEXT NOT NULL,
  course  TEXT NOT NULL,
  account TEXT NOT NULL,
  name    TEXT NOT NULL,
  millis  BIGINT NOT NULL,
  PRIMARY KEY (game, course, account)
);

CREATE INDEX fastest ON times (game, course, millis, account);
CREATE INDEX owned ON times (account);
