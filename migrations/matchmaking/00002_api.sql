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
