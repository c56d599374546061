-- What proves an account beside its password, and where it has been proved.

-- +goose Up
ALTER TABLE accounts ADD COLUMN guest_key   TEXT;                       -- a guest's server and device; NULL for any other account
ALTER TABLE accounts ADD COLUMN totp_secret TEXT;                       -- base32; NULL while TOTP is off
ALTER TABLE accounts ADD COLUMN totp_step   INTEGER NOT NULL DEFAULT 0; -- the last step whose code was used
ALTER TABLE accounts ADD COLUMN revocations INTEGER NOT NULL DEFAULT 0; -- a count; a login fails if it changes meanwhile
CREATE UNIQUE INDEX accounts_by_guest_key ON accounts (guest_key);

-- The admin who issued a reset link; NULL for the shell's, and for every other token.
ALTER TABLE one_time_tokens ADD COLUMN issuer_id TEXT REFERENCES accounts (id) ON DELETE CASCADE;
CREATE INDEX one_time_tokens_by_issuer ON one_time_tokens (issuer_id);

DROP TABLE sessions;
CREATE TABLE sessions (
    token_hash   BLOB PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE, -- public
    account_id   TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    label        TEXT NOT NULL,
    address      TEXT NOT NULL,
    browser      TEXT NOT NULL,        -- its name in known_places, or empty
    totp_draft   TEXT,                 -- a secret that has been shown and not yet confirmed
    created_at   INTEGER NOT NULL,
    last_seen_at INTEGER NOT NULL,
    proved_at    INTEGER,
    expires_at   INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_account ON sessions (account_id, created_at);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE passkeys (
    id              TEXT PRIMARY KEY, -- the credential id, in base64url
    account_id      TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    name            TEXT NOT NULL,
    public_key      BLOB NOT NULL,   -- COSE
    transports      TEXT NOT NULL,    -- separated by spaces
    backup_eligible INTEGER NOT NULL,
    sign_count      INTEGER NOT NULL,
    created_at      INTEGER NOT NULL,
    last_used_at    INTEGER
) STRICT;
CREATE INDEX passkeys_by_account ON passkeys (account_id);

-- One row, with which every site process recognises the challenges that any has issued.
CREATE TABLE passkey_challenge_key (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    secret BLOB NOT NULL
) STRICT;

CREATE TABLE recovery_codes (
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    code_hash  BLOB NOT NULL,
    PRIMARY KEY (account_id, code_hash)
) STRICT;

CREATE TABLE identities (
    provider   TEXT NOT NULL,
    subject    TEXT NOT NULL,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (provider, subject),
    UNIQUE (account_id, provider)
) STRICT;

-- A game session lasts only while its grant has a row here that is not revoked.
CREATE TABLE devices (
    account_id   TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    server_id    TEXT NOT NULL,
    device_key   TEXT NOT NULL, -- base64url
    grant_id     TEXT NOT NULL UNIQUE,
    remembered   INTEGER NOT NULL,
    label        TEXT NOT NULL,
    last_address TEXT NOT NULL,
    created_at   INTEGER NOT NULL,
    last_seen_at INTEGER NOT NULL,
    revoked_at   INTEGER,
    PRIMARY KEY (account_id, server_id, device_key)
) STRICT;
CREATE INDEX devices_by_key ON devices (device_key);
CREATE UNIQUE INDEX devices_remembered ON devices (server_id, device_key) WHERE remembered;

CREATE TABLE known_places (
    account_id   TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    kind         TEXT NOT NULL, -- browser, device or address
    place        TEXT NOT NULL,
    last_seen_at INTEGER NOT NULL,
    PRIMARY KEY (account_id, kind, place)
) STRICT;

CREATE TABLE guesses (
    name_key   TEXT NOT NULL,
    secret     TEXT NOT NULL,   -- what is guessed at: password or code
    place      TEXT NOT NULL,   -- empty for all strangers
    account_id TEXT REFERENCES accounts (id) ON DELETE CASCADE, -- NULL if nobody has the name
    full_at    INTEGER NOT NULL, -- when the whole allowance is back
    PRIMARY KEY (name_key, secret, place)
) STRICT;
CREATE INDEX guesses_by_account ON guesses (account_id, full_at);
CREATE INDEX guesses_by_expiry ON guesses (full_at);

CREATE TABLE deleted_accounts (
    sequence   INTEGER PRIMARY KEY, -- rises, and is never below the time of the deletion
    account_id TEXT NOT NULL
) STRICT;
