-- Times are milliseconds since 1970, UTC. A secret that the site only has to recognise is stored as a hash.

-- +goose Up
CREATE TABLE accounts (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    name_key      TEXT NOT NULL UNIQUE, -- the name without case or Unicode form
    password_hash TEXT,                 -- a PHC string; no password logs in to an account that has none
    owner         BOOLEAN NOT NULL,
    bot           BOOLEAN NOT NULL,
    created_at    BIGINT NOT NULL
);
CREATE INDEX accounts_owners ON accounts (id) WHERE owner;

CREATE TABLE sessions (
    token_hash BYTEA PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_account ON sessions (account_id, created_at);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE one_time_tokens (
    token_hash BYTEA PRIMARY KEY,
    purpose    TEXT NOT NULL,
    payload    TEXT NOT NULL DEFAULT '',
    expires_at BIGINT NOT NULL
);
CREATE INDEX one_time_tokens_by_expiry ON one_time_tokens (expires_at);

CREATE TABLE servers (
    id          TEXT PRIMARY KEY, -- the public key, in base64url
    name        TEXT NOT NULL,
    origins     TEXT NOT NULL,    -- separated by spaces
    enrolled_at BIGINT NOT NULL
);

-- No foreign keys: the record outlives the accounts and servers that it names.
CREATE TABLE audit_log (
    id            BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at    BIGINT NOT NULL,
    actor_id      TEXT NOT NULL,
    actor_name    TEXT NOT NULL,
    actor_address TEXT NOT NULL,
    action        TEXT NOT NULL,
    server_id     TEXT NOT NULL,
    target_id     TEXT NOT NULL,
    target_name   TEXT NOT NULL,
    detail        TEXT NOT NULL,
    outcome       TEXT NOT NULL, -- done, failed, or unknown while no answer has come
    words         TEXT NOT NULL  -- the texts above, folded for searching
);

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE roles (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    name_key    TEXT NOT NULL UNIQUE,
    permissions TEXT NOT NULL -- separated by spaces
);
INSERT INTO roles (id, name, name_key, permissions) VALUES
    ('moderator', 'Moderator', 'moderator',
     'anticheat.view players.ban players.kick players.mute players.note players.view players.warn server.announce');

CREATE TABLE account_roles (
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    role_id    TEXT NOT NULL REFERENCES roles (id) ON DELETE CASCADE,
    PRIMARY KEY (account_id, role_id)
);

CREATE TABLE signing_keys (
    seed       BYTEA PRIMARY KEY,
    signs_from BIGINT NOT NULL -- until then the key is only published
);

-- The last two tables let several site processes share their links. SQLite has one process, and needs neither.
CREATE UNLOGGED TABLE links (
    server_id TEXT PRIMARY KEY,
    link_id   TEXT NOT NULL,
    process   TEXT NOT NULL,
    roster    BYTEA NOT NULL, -- JSON
    seen_at   TIMESTAMPTZ NOT NULL
);

CREATE UNLOGGED TABLE relayed (
    id         BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    recipient  TEXT NOT NULL,  -- a process
    letter     BYTEA NOT NULL, -- JSON
    created_at TIMESTAMPTZ NOT NULL DEFAULT now()
);
CREATE INDEX relayed_by_recipient ON relayed (recipient);
