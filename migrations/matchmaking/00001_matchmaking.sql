-- +goose Up

-- No table here has a foreign key into the site's schema, so that either can be restored alone.

-- Whatever changes a player's state first locks this row, by raising its revision.
CREATE TABLE players (
    account_id TEXT PRIMARY KEY,
    revision   BIGINT NOT NULL,
    ticket_id  TEXT -- the latest
) WITH (fillfactor = 70);

-- A match begins as a proposal. It has one row for both.
CREATE TABLE matches (
    id           TEXT PRIMARY KEY,
    playlist     TEXT NOT NULL,
    region       TEXT NOT NULL,
    terms        JSONB NOT NULL, -- of its playlist and region when it was proposed
    state        TEXT NOT NULL,
    reason       TEXT NOT NULL DEFAULT '',
    deadline     TIMESTAMPTZ, -- of its state; NULL when nothing more is awaited
    attempt      INTEGER NOT NULL DEFAULT 0,
    server_name  TEXT,
    server_key   TEXT,
    route        JSONB,
    result       JSONB,
    created_at   TIMESTAMPTZ NOT NULL,
    started_at   TIMESTAMPTZ,
    ended_at     TIMESTAMPTZ
);
CREATE INDEX matches_by_deadline ON matches (deadline) WHERE deadline IS NOT NULL;
CREATE INDEX matches_by_creation ON matches (created_at);

-- Every key that was ever bound, so that none hosts a second match.
CREATE TABLE server_keys (
    key      TEXT PRIMARY KEY,
    match_id TEXT NOT NULL REFERENCES matches (id) ON DELETE CASCADE
);
CREATE INDEX server_keys_by_match ON server_keys (match_id);

CREATE TABLE tickets (
    id         TEXT PRIMARY KEY,
    account_id TEXT NOT NULL,
    playlist   TEXT NOT NULL,
    rating     DOUBLE PRECISION NOT NULL,
    latencies  JSONB NOT NULL, -- milliseconds by region, as the client reported them
    state      TEXT NOT NULL CHECK (state IN ('waiting', 'matched', 'ended')),
    reason     TEXT NOT NULL DEFAULT '',
    match_id   TEXT, -- the latest, also when it came to nothing
    queued_at  TIMESTAMPTZ NOT NULL,
    look_at    TIMESTAMPTZ NOT NULL, -- when a matcher should next consider it
    routes     TEXT[] NOT NULL, -- that its client can follow
    setbacks   JSONB NOT NULL, -- the regions that have failed it, and until when it avoids each
    excused    BOOLEAN NOT NULL DEFAULT FALSE -- a match of its has failed, so turning down another brings no penalty
);
CREATE UNIQUE INDEX one_live_ticket_for_an_account ON tickets (account_id) WHERE state <> 'ended';
CREATE INDEX tickets_due ON tickets (look_at) WHERE state = 'waiting';

-- What a region's server offered when that was of no use to one of its players.
CREATE TABLE route_gaps (
    region  TEXT PRIMARY KEY,
    offered TEXT[] NOT NULL,
    until   TIMESTAMPTZ NOT NULL
);
CREATE INDEX route_gaps_by_end ON route_gaps (until);

CREATE TABLE participants (
    match_id      TEXT NOT NULL REFERENCES matches (id) ON DELETE CASCADE,
    slot          INTEGER NOT NULL,
    team          INTEGER NOT NULL,
    account_id    TEXT NOT NULL,
    ticket_id     TEXT NOT NULL,
    answer        TEXT NOT NULL DEFAULT '' CHECK (answer IN ('', 'accepted', 'declined')),
    generation    INTEGER NOT NULL DEFAULT 0,
    rating_before DOUBLE PRECISION, -- both are set when a result is applied
    rating_after  DOUBLE PRECISION,
    PRIMARY KEY (match_id, slot)
);
CREATE INDEX participants_by_account ON participants (account_id);

CREATE TABLE ratings (
    account_id TEXT NOT NULL,
    playlist   TEXT NOT NULL,
    rating     DOUBLE PRECISION NOT NULL,
    deviation  DOUBLE PRECISION NOT NULL,
    volatility DOUBLE PRECISION NOT NULL,
    wins       INTEGER NOT NULL,
    losses     INTEGER NOT NULL,
    draws      INTEGER NOT NULL,
    played_at  TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (account_id, playlist)
);
CREATE INDEX ratings_by_rank ON ratings (playlist, rating DESC);

CREATE TABLE penalties (
    account_id TEXT NOT NULL,
    match_id   TEXT NOT NULL,
    offence    TEXT NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    ends_at    TIMESTAMPTZ NOT NULL,
    lifted_by  TEXT, -- a lifted penalty neither holds nor counts towards the next
    PRIMARY KEY (account_id, match_id)
);

CREATE TABLE idempotency_keys (
    account_id TEXT NOT NULL,
    key        TEXT NOT NULL,
    request    TEXT NOT NULL,
    generation INTEGER, -- the answer, for a request that raised one
    created_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (account_id, key)
);

-- What became of each match after its proposal, and what was refused.
CREATE TABLE audit (
    id       BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    match_id TEXT NOT NULL REFERENCES matches (id) ON DELETE CASCADE,
    at       TIMESTAMPTZ NOT NULL,
    event    TEXT NOT NULL,
    detail   TEXT NOT NULL
);
CREATE INDEX audit_by_match ON audit (match_id);

-- A row outlasts its session's end until expires_at, so that its login token stays spent.
CREATE TABLE sessions (
    token_hash BYTEA PRIMARY KEY,
    login_id   TEXT NOT NULL UNIQUE, -- the jti of the token that opened it
    account_id TEXT NOT NULL,
    grant_id   TEXT NOT NULL,        -- of a device, or the id of a browser session; it ends with that
    device_key TEXT NOT NULL,        -- base64url
    ended      BOOLEAN NOT NULL DEFAULT FALSE,
    created_at TIMESTAMPTZ NOT NULL,
    expires_at TIMESTAMPTZ NOT NULL
);
CREATE INDEX sessions_by_account ON sessions (account_id, created_at);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

-- When each process of the API could take an answer. It is written every second, so seen_at has no index.
CREATE TABLE api_runs (
    process     TEXT PRIMARY KEY,
    started_at  TIMESTAMPTZ NOT NULL,
    seen_at     TIMESTAMPTZ NOT NULL,
    faltered_at TIMESTAMPTZ, -- the end of its latest outage
    stopped     BOOLEAN NOT NULL -- in good order
);

-- These let maintenance find what is old, or a deleted account's, without reading what is neither.
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);
CREATE INDEX ended_tickets_by_age ON tickets (queued_at) WHERE state = 'ended';
CREATE INDEX ended_tickets_by_account ON tickets (account_id) WHERE state = 'ended';
CREATE INDEX unplayed_matches_by_age ON matches (created_at) WHERE state IN ('dissolved', 'failed');
CREATE INDEX stand_ins ON players (account_id) WHERE account_id LIKE 'deleted:%';
