-- An address_key is an address in 16 bytes, IPv4 mapped, so that a range is an interval. A device_key is in base64url.

-- +goose Up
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
    server_id  TEXT NOT NULL,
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
