-- A short code may be for matchmaking, which is no enrolled server.
-- +goose Up

ALTER TABLE login_codes DROP CONSTRAINT login_codes_server_id_fkey;
