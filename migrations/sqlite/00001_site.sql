-- Times are milliseconds since 1970, UTC. Secrets are stored only as SHA-256 or argon2id hashes.

-- +goose Up
CREATE TABLE accounts (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    name_key      TEXT NOT NULL UNIQUE, -- the name without case or Unicode form
    password_hash TEXT,                 -- a PHC string; no password logs in to an account that has none
    owner         INTEGER NOT NULL,
    bot           INTEGER NOT NULL,
    created_at    INTEGER NOT NULL
) STRICT;
CREATE INDEX accounts_owners ON accounts (id) WHERE owner;

CREATE TABLE sessions (
    token_hash BLOB PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_account ON sessions (account_id, created_at);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE one_time_tokens (
    token_hash BLOB PRIMARY KEY,
    purpose    TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE servers (
    id          TEXT PRIMARY KEY, -- the public key, in base64url
    name        TEXT NOT NULL,
    origins     TEXT NOT NULL,    -- separated by spaces
    enrolled_at INTEGER NOT NULL
) STRICT;

-- No foreign keys: the record outlives the accounts and servers that it names.
CREATE TABLE audit_log (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    created_at    INTEGER NOT NULL,
    actor_id      TEXT NOT NULL,
    actor_name    TEXT NOT NULL,
    actor_address TEXT NOT NULL,
    action        TEXT NOT NULL,
    server_id     TEXT NOT NULL,
    target_id     TEXT NOT NULL,
    target_name   TEXT NOT NULL,
    detail        TEXT NOT NULL,
    outcome       TEXT NOT NULL -- done, failed, or unknown while no answer has come
) STRICT;
