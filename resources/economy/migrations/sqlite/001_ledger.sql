CREATE TABLE wallets (
  account TEXT PRIMARY KEY,
  balance INTEGER NOT NULL CHECK (balance >= 0)
) STRICT;

-- A wallet's balance is the sum of its entries.
CREATE TABLE entries (
  number  INTEGER PRIMARY KEY,
  id      TEXT UNIQUE, -- the caller's, where it may try again
  account TEXT NOT NULL REFERENCES wallets (account),
  amount  INTEGER NOT NULL,
  reason  TEXT NOT NULL,
  at      INTEGER NOT NULL
) STRICT;

CREATE INDEX entries_by_account ON entries (account);
