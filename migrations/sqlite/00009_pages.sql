-- +goose Up
-- A pass lets a sandboxed frame, which sends no cookie, load the files of one resource's page in an admin's name.
CREATE TABLE page_passes (
    token_hash BLOB PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE,
    server_id  TEXT NOT NULL,
    page       TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
