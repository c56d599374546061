package resourcepages

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"dlmp/authsite/onetime"
	"dlmp/authsite/pages"
)

// passLifetime is how long a pass outlasts the stream that keeps renewing it.
const passLifetime = 2 * time.Minute

// A pass is the secret in the URLs of a frame, which has an opaque origin and so sends no cookie.
// It reads the files of one page on one server, for as long as its admin holds the page's permission, and does nothing else.
type pass struct {
	account, server, page string
}

// issuePass returns a viewer's pass, valid from now. It follows from the session's secret, so every site process
// gives the same one, and the frame need not load again when its stream is dialled again.
func (s section) issuePass(ctx context.Context, visitor *pages.Visitor, v viewer, now time.Time) (string, error) {
	if visitor == nil {
		return "", pages.ErrNotLoggedIn
	}
	mac := hmac.New(sha256.New, []byte(visitor.Session))
	mac.Write([]byte("dlmp page pass v1\n" + v.server.ID + "\n" + v.page + "\n" + v.key))
	secret := base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
	_, err := s.DB.ExecContext(ctx, `DELETE FROM page_passes WHERE expires_at <= $1`, now.UnixMilli())
	if err == nil {
		_, err = s.DB.ExecContext(ctx, `
			INSERT INTO page_passes (token_hash, account_id, server_id, page, expires_at) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (token_hash) DO UPDATE SET expires_at = excluded.expires_at`,
			onetime.Hash(secret), visitor.ID, v.server.ID, v.page, now.Add(passLifetime).UnixMilli())
	}
	if err != nil {
		return "", fmt.Errorf("store a page's pass: %w", err)
	}
	return secret, nil
}

func (s section) findPass(ctx context.Context, secret string, now time.Time) (p pass, err error) {
	err = s.DB.QueryRowContext(ctx, `SELECT account_id, server_id, page FROM page_passes WHERE token_hash = $1 AND expires_at > $2`,
		onetime.Hash(secret), now.UnixMilli()).Scan(&p.account, &p.server, &p.page)
	if errors.Is(err, sql.ErrNoRows) {
		return p, pages.ErrNotFound
	}
	return p, err
}
