-- +goose Up

-- A device's request for a login that another browser confirms.
CREATE TABLE login_codes (
    code_hash    BYTEA PRIMARY KEY,
    server_id    TEXT NOT NULL REFERENCES servers (id) ON DELETE CASCADE,
    device       BYTEA NOT NULL,
    nonce        TEXT NOT NULL,
    browser      TEXT NOT NULL,
    address      TEXT NOT NULL,
    remember     BOOLEAN NOT NULL,
    state        TEXT NOT NULL, -- waiting, confirmed or denied
    session_hash BYTEA REFERENCES sessions (token_hash) ON DELETE CASCADE, -- a confirmation ends with the session that gave it
    expires_at   BIGINT NOT NULL,
    UNIQUE (server_id, device)
);
CREATE INDEX login_codes_by_expiry ON login_codes (expires_at);
CREATE INDEX login_codes_by_session ON login_codes (session_hash);

-- A login that has passed one step and waits for the next.
CREATE TABLE pending_logins (
    token_hash BYTEA PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    step       TEXT NOT NULL,
    binding    TEXT NOT NULL, -- the game request, or nothing for the site's own form
    remember   BOOLEAN NOT NULL,
    steam_id   TEXT NOT NULL, -- to link once the step is passed
    expires_at BIGINT NOT NULL
);
CREATE INDEX pending_logins_by_account ON pending_logins (account_id);
CREATE INDEX pending_logins_by_expiry ON pending_logins (expires_at);

-- Steam accepts a ticket many times, and the site once.
CREATE TABLE spent_tickets (
    ticket_hash BYTEA PRIMARY KEY,
    steam_id    TEXT NOT NULL,
    expires_at  BIGINT NOT NULL
);
CREATE INDEX spent_tickets_by_user ON spent_tickets (steam_id, expires_at);
CREATE INDEX spent_tickets_by_expiry ON spent_tickets (expires_at);
