CREATE TABLE wallets (
  account TEXT PRIMARY KEY,
  balance BIGINT  NOT NULL CHECK (balance >= 0)
);

-- A wallet's balance is the sum of its entries.
CREATE TABLE entries (
  number  BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  id      TEXT UNIQUE, -- the caller's, where it may try again
  account TEXT NOT NULL REFERENCES wallets (account),
  amount  BIGINT  NOT NULL,
  reason  TEXT NOT NULL,
  at      BIGINT  NOT NULL
);

CREATE INDEX entries_by_account ON entries (account);
