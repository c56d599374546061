CREATE TABLE tips (
  id      TEXT PRIMARY KEY,
  account TEXT NOT NULL,
  name    TEXT NOT NULL,
  amount  BIGINT NOT NULL,
  form    TEXT NOT NULL,
  seal    BYTEA NOT NULL
);
