-- Times are milliseconds since 1970, UTC. A secret that the site only has to recognise is stored as a hash.

-- +goose Up

-- == Accounts, what proves them, and where they have been proved.

CREATE TABLE accounts (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    name_key      TEXT NOT NULL UNIQUE,       -- the name without case or Unicode form
    password_hash TEXT,                       -- a PHC string; no password logs in to an account that has none
    totp_secret   TEXT,                       -- base32; NULL while TOTP is off
    totp_step     INTEGER NOT NULL DEFAULT 0, -- the last step whose code was used
    guest_key     TEXT,                       -- a guest's server and device; NULL for any other account
    revocations   INTEGER NOT NULL DEFAULT 0, -- a count; a login fails if it changes meanwhile
    owner         INTEGER NOT NULL,
    bot           INTEGER NOT NULL,
    created_at    INTEGER NOT NULL
) STRICT;
CREATE INDEX accounts_owners ON accounts (id) WHERE owner;
CREATE UNIQUE INDEX accounts_by_guest_key ON accounts (guest_key);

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

-- == Logins under way, and other secrets that last a short while.

CREATE TABLE one_time_tokens (
    token_hash BLOB PRIMARY KEY,
    purpose    TEXT NOT NULL,
    payload    TEXT NOT NULL DEFAULT '',
    issuer_id  TEXT REFERENCES accounts (id) ON DELETE CASCADE, -- the admin who issued a reset link; otherwise NULL
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX one_time_tokens_by_expiry ON one_time_tokens (expires_at);
CREATE INDEX one_time_tokens_by_issuer ON one_time_tokens (issuer_id);

-- A device's request for a login that another browser confirms.
CREATE TABLE login_codes (
    code_hash    BLOB PRIMARY KEY,
    server_id    TEXT NOT NULL, -- or 'matchmaking', which is no enrolled server
    device       BLOB NOT NULL,
    nonce        TEXT NOT NULL,
    browser      TEXT NOT NULL,
    address      TEXT NOT NULL,
    remember     INTEGER NOT NULL,
    state        TEXT NOT NULL, -- waiting, confirmed or denied
    session_hash BLOB REFERENCES sessions (token_hash) ON DELETE CASCADE, -- a confirmation ends with the session that gave it
    expires_at   INTEGER NOT NULL,
    UNIQUE (server_id, device)
) STRICT;
CREATE INDEX login_codes_by_expiry ON login_codes (expires_at);
CREATE INDEX login_codes_by_session ON login_codes (session_hash);

-- A login that has passed one step and waits for the next.
CREATE TABLE pending_logins (
    token_hash BLOB PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    step       TEXT NOT NULL,
    binding    TEXT NOT NULL, -- the game request, a comeback's grant, or nothing for the site's own form
    remember   INTEGER NOT NULL,
    steam_id   TEXT NOT NULL, -- to link once the step is passed
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX pending_logins_by_account ON pending_logins (account_id);
CREATE INDEX pending_logins_by_expiry ON pending_logins (expires_at);

-- Steam accepts a ticket many times, and the site once.
CREATE TABLE spent_tickets (
    ticket_hash BLOB PRIMARY KEY,
    steam_id    TEXT NOT NULL,
    expires_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX spent_tickets_by_user ON spent_tickets (steam_id, expires_at);
CREATE INDEX spent_tickets_by_expiry ON spent_tickets (expires_at);

-- A pass lets a sandboxed frame, which sends no cookie, load the files of one resource's page in an admin's name.
CREATE TABLE page_passes (
    token_hash BLOB PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    server_id  TEXT NOT NULL,
    page       TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;

-- == The site itself, its staff and its game servers.

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT;

CREATE TABLE signing_keys (
    seed       BLOB PRIMARY KEY,
    signs_from INTEGER NOT NULL -- until then the key is only published
) STRICT;

CREATE TABLE roles (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    name_key    TEXT NOT NULL UNIQUE,
    permissions TEXT NOT NULL -- separated by spaces
) STRICT;
INSERT INTO roles (id, name, name_key, permissions) VALUES
    ('moderator', 'Moderator', 'moderator',
     'anticheat.view players.ban players.kick players.mute players.note players.view players.warn server.announce');

CREATE TABLE account_roles (
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    role_id    TEXT NOT NULL REFERENCES roles (id) ON DELETE CASCADE,
    PRIMARY KEY (account_id, role_id)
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
    outcome       TEXT NOT NULL, -- done, failed, or unknown while no answer has come
    words         TEXT NOT NULL  -- the texts above, folded for searching
) STRICT;

CREATE TABLE servers (
    id          TEXT PRIMARY KEY, -- the public key, in base64url
    name        TEXT NOT NULL,
    origins     TEXT NOT NULL,    -- separated by spaces
    enrolled_at INTEGER NOT NULL
) STRICT;

-- == Moderation. An address_key is an address in 16 bytes, IPv4 mapped, so that a range is an interval. A device_key is in base64url.

CREATE TABLE bans (
    id            TEXT PRIMARY KEY, -- short enough to quote in an appeal
    account_id    TEXT REFERENCES accounts (id) ON DELETE SET NULL,
    account_name  TEXT NOT NULL,    -- empty for a ban of a range alone
    address_range TEXT NOT NULL,    -- a CIDR prefix, or empty
    range_first   BLOB,             -- address keys
    range_last    BLOB,
    reason        TEXT NOT NULL,
    actor_name    TEXT NOT NULL,
    created_at    INTEGER NOT NULL,
    ends_at       INTEGER,          -- NULL for a permanent ban
    lifted_at     INTEGER,
    lifted_by     TEXT NOT NULL DEFAULT '',
    words         TEXT NOT NULL     -- id, names and reason, folded for searching
) STRICT;
CREATE INDEX bans_by_account ON bans (account_id);
CREATE INDEX bans_by_range ON bans (range_first) WHERE range_first IS NOT NULL;
CREATE INDEX bans_by_age ON bans (created_at);

CREATE TABLE banned_devices (
    ban_id     TEXT NOT NULL REFERENCES bans (id) ON DELETE CASCADE,
    device_key TEXT NOT NULL,
    PRIMARY KEY (ban_id, device_key)
) STRICT;
CREATE INDEX banned_devices_by_key ON banned_devices (device_key);

-- What staff have written about, or done to, an account.
CREATE TABLE player_entries (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    account_id      TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    kind            TEXT NOT NULL, -- note, warning, mute or kick
    text            TEXT NOT NULL,
    actor_id        TEXT NOT NULL,
    actor_name      TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    ends_at         INTEGER,       -- of a mute; NULL for a permanent one
    lifted_at       INTEGER,
    lifted_by       TEXT NOT NULL DEFAULT '',
    delivered_at    INTEGER,       -- of a warning
    acknowledged_at INTEGER
) STRICT;
CREATE INDEX player_entries_by_account ON player_entries (account_id, kind);

CREATE TABLE allow_list (
    account_id TEXT PRIMARY KEY REFERENCES accounts (id) ON DELETE CASCADE,
    actor_name TEXT NOT NULL,
    added_at   INTEGER NOT NULL
) STRICT;

CREATE TABLE allow_list_refusals (
    account_id TEXT PRIMARY KEY REFERENCES accounts (id) ON DELETE CASCADE,
    refused_at INTEGER NOT NULL
) STRICT;

CREATE TABLE visits (
    server_id   TEXT NOT NULL,
    visit_key   TEXT NOT NULL, -- see link.Player.VisitKey
    account_id  TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    address     TEXT NOT NULL,
    address_key BLOB,          -- of the IPv4 address, or of the start of the IPv6 /64
    device_key  TEXT NOT NULL,
    joined_at   INTEGER NOT NULL,
    left_at     INTEGER,       -- NULL while the server's last roster has the player
    PRIMARY KEY (server_id, visit_key)
) STRICT;
CREATE INDEX visits_by_account ON visits (account_id, joined_at);
CREATE INDEX visits_by_address ON visits (address_key);
CREATE INDEX visits_by_device ON visits (device_key);
CREATE INDEX visits_by_age ON visits (joined_at);
CREATE INDEX visits_open ON visits (server_id) WHERE left_at IS NULL;

-- When each server's open visits were last known to go on. It ends those whose end the site did not see.
CREATE TABLE rosters_seen (
    server_id TEXT PRIMARY KEY,
    seen_at   INTEGER NOT NULL
) STRICT;

-- One row for each account that has ever joined. It outlasts the visits.
CREATE TABLE players (
    account_id     TEXT PRIMARY KEY REFERENCES accounts (id) ON DELETE CASCADE,
    last_joined_at INTEGER NOT NULL,
    last_server_id TEXT NOT NULL,
    dropped_visits INTEGER NOT NULL DEFAULT 0, -- the number and length of the visits that are no longer kept
    dropped_ms     INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX players_by_last_join ON players (last_joined_at);
