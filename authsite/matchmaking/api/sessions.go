package api

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/moderation"
	"dlmp/authsite/onetime"
	"dlmp/authsite/token"
)

// endSessions is the SQL that ends some sessions of the account $1, and has its sockets reviewed in every process.
// A row stays until its login token has expired by any process's clock.
func endSessions(which string) string {
	return `
		WITH over AS (
			UPDATE sessions SET ended = TRUE, expires_at = created_at + interval '5 minutes'
			WHERE account_id = $1 AND NOT ended AND token_hash ` + which + ` RETURNING 1)
		SELECT pg_notify('` + matchmaking.PlayerChannel + `', '` + reviewMark + `' || $1) FROM over LIMIT 1`
}

func badLogin(why error) refusal {
	return refuse(http.StatusUnauthorized, "bad_login_token", "This login opens no session: "+why.Error()+".")
}

// verifyLogin returns a token's login and its id. No server chose its nonce, so it is a bearer's token, which the id makes good for one use.
func (a *API) verifyLogin(c *call, raw string) (token.Login, string, error) {
	ring, err := a.keys(c.ctx)
	if err != nil {
		return token.Login{}, "", err
	}
	var claimed struct {
		jwt.RegisteredClaims
		Nonce  string `json:"nonce"`
		Device string `json:"device"`
	}
	_, _, _ = jwt.NewParser().ParseUnverified(raw, &claimed) // The verifier says what is wrong.
	device, _ := base64.RawURLEncoding.DecodeString(claimed.Device)
	verifier := token.NewVerifier(token.Matchmaking)
	verifier.SetKeys(a.o.Issuer, ring.Published())
	login, err := verifier.VerifyLogin(raw, claimed.Nonce, device, c.now)
	if err != nil {
		return login, "", badLogin(err)
	}
	return login, claimed.ID, nil
}

func (a *API) openSession(c *call) (any, error) {
	var request SessionRequest
	if err := decode(c.body, &request, "login_token"); err != nil {
		return nil, err
	}
	login, id, err := a.verifyLogin(c, request.LoginToken)
	if err != nil {
		return nil, err
	}
	device := base64.RawURLEncoding.EncodeToString(login.Device)
	p, err := scanPlayer(a.o.Store.Pool.QueryRow(c.ctx, selectApplicant, c.now.UnixMilli(), moderation.AddressKey(c.address), login.Account, login.Grant, device))
	if errors.Is(err, errNoSession) {
		err = badLogin(errors.New("the login has been ended; log in again"))
	}
	if err == nil {
		err = a.admit(c.ctx, p, c.address, c.now)
	}
	if err != nil {
		return nil, err
	}
	session := Session{Token: rand.Text(), ExpiresAt: c.now.Add(SessionLifetime).UTC().Truncate(time.Second), Account: p.account, Name: p.name, Steam: p.steam}
	var b pgx.Batch // one transaction
	b.Queue(`SELECT pg_advisory_xact_lock(hashtextextended('session ' || $1, 0))`, p.account)
	b.Queue(endSessions(`IN (SELECT token_hash FROM sessions WHERE account_id = $1 AND NOT ended ORDER BY created_at DESC OFFSET $2)`), p.account, MaxSessions-1)
	b.Queue(`INSERT INTO sessions (token_hash, login_id, account_id, grant_id, device_key, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		onetime.Hash(session.Token), id, p.account, login.Grant, device, c.now, session.ExpiresAt)
	err = a.o.Store.Pool.SendBatch(c.ctx, &b).Close()
	const uniqueViolation = "23505"
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Code == uniqueViolation {
		return nil, badLogin(token.ErrReplayed)
	}
	c.status = http.StatusCreated
	return session, err
}

// bearer returns the hash of the session's token, or nil, which names none.
func (c *call) bearer() []byte {
	scheme, secret, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil
	}
	return onetime.Hash(secret)
}

// endSession is open also to whoever may no longer play.
func (a *API) endSession(c *call) (any, error) {
	p, err := a.findPlayer(c.ctx, c.bearer(), c.address, c.now)
	if err == nil {
		_, err = a.o.Store.Pool.Exec(c.ctx, endSessions(`= $2`), p.account, c.bearer())
	}
	return struct{}{}, err
}
