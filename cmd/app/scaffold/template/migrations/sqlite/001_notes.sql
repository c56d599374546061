-- Once a migration has been applied, leave it as it is and add 002_….sql beside it.
CREATE TABLE notes (
  number  INTEGER PRIMARY KEY,
  id      TEXT NOT NULL UNIQUE,
  account TEXT NOT NULL,
  name    TEXT NOT NULL,
  text    TEXT NOT NULL
);
