-- +goose Up

-- These let maintenance find what is old, or a deleted account's, without reading what is neither.
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_at);
CREATE INDEX ended_tickets_by_age ON tickets (queued_at) WHERE state = 'ended';
CREATE INDEX ended_tickets_by_account ON tickets (account_id) WHERE state = 'ended';
CREATE INDEX unplayed_matches_by_age ON matches (created_at) WHERE state IN ('dissolved', 'failed');
CREATE INDEX stand_ins ON players (account_id) WHERE account_id LIKE 'deleted:%';
