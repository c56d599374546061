-- +goose Up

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
