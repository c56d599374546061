CREATE TABLE orders (
  id      TEXT PRIMARY KEY,
  account TEXT NOT NULL,
  item    TEXT NOT NULL,
  count   BIGINT  NOT NULL CHECK (count > 0),
  total   BIGINT  NOT NULL CHECK (total > 0),
  state   TEXT NOT NULL CHECK (state IN ('placed', 'declined', 'delivered', 'refunding', 'refunded')),
  problem TEXT,
  at      BIGINT  NOT NULL
);

CREATE INDEX unfinished_orders ON orders (at) WHERE state IN ('placed', 'refunding');

CREATE TABLE holdings (
  account TEXT NOT NULL,
  item    TEXT NOT NULL,
  count   BIGINT  NOT NULL CHECK (count >= 0),
  PRIMARY KEY (account, item)
);
