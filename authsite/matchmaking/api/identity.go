package api

import (
	"context"
	"encoding/base64"
	"errors"
	"net/netip"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/accounts"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/moderation"
	"dlmp/authsite/roles"
	"dlmp/authsite/settings"
	"dlmp/authsite/token"
)

// player is whom a session stands for, as the site has them now.
type player struct {
	account, name, device string
	guest, steam          bool
	// doubtful says that a ban or the allow-list may apply. Only then is the site's gate asked, which takes several queries.
	doubtful bool
}

// In these, $1 is the time in the site's milliseconds, and s a session with its client's address.
const (
	banInForce = `lifted_at IS NULL AND (ends_at IS NULL OR ends_at > $1)`
	isDoubtful = `(EXISTS (SELECT FROM dlmp_site.bans WHERE account_id = a.id AND ` + banInForce + `)
		OR EXISTS (SELECT FROM dlmp_site.banned_devices d JOIN dlmp_site.bans ON id = ban_id WHERE d.device_key = s.device_key AND ` + banInForce + `)
		OR EXISTS (SELECT FROM dlmp_site.bans WHERE range_first <= s.address AND range_last >= s.address AND ` + banInForce + `)
		OR (EXISTS (SELECT FROM dlmp_site.settings WHERE name = '` + string(settings.AllowList) + `' AND value = 'true')
			AND NOT EXISTS (SELECT FROM dlmp_site.allow_list WHERE account_id = a.id)))`
	// grantedAccount follows s. It gives the account a, while the device or the browser session that proved it is good.
	grantedAccount = ` JOIN dlmp_site.accounts a ON a.id = s.account_id AND (
		EXISTS (SELECT FROM dlmp_site.devices d WHERE d.grant_id = s.grant_id AND d.account_id = a.id AND revoked_at IS NULL)
		OR EXISTS (SELECT FROM dlmp_site.sessions b WHERE b.id = s.grant_id AND b.account_id = a.id AND b.expires_at > $1))`
	isLive        = `NOT ended AND expires_at > to_timestamp($1::bigint / 1000.0)`
	playerColumns = `a.id, a.name, s.device_key, a.guest_key IS NOT NULL,
		EXISTS (SELECT FROM dlmp_site.identities WHERE account_id = a.id AND provider = '` + accounts.Steam + `'), ` + isDoubtful

	selectPlayer = `SELECT ` + playerColumns + ` FROM (SELECT *, $2::bytea address FROM sessions WHERE token_hash = $3 AND ` + isLive + `) s` + grantedAccount
	// selectApplicant is for a session that does not exist yet.
	selectApplicant = `SELECT ` + playerColumns + ` FROM (SELECT $2::bytea address, $3::text account_id, $4::text grant_id, $5::text device_key) s` + grantedAccount
)

func scanPlayer(row pgx.Row) (p player, err error) {
	if err = row.Scan(&p.account, &p.name, &p.device, &p.guest, &p.steam, &p.doubtful); errors.Is(err, pgx.ErrNoRows) {
		return p, errNoSession
	}
	return p, err
}

func (a *API) findPlayer(ctx context.Context, session []byte, address netip.Addr, now time.Time) (player, error) {
	if session == nil {
		return player{}, errNoSession
	}
	return scanPlayer(a.o.Store.Pool.QueryRow(ctx, selectPlayer, now.UnixMilli(), moderation.AddressKey(address), session))
}

// finder is [API.findPlayer] or [API.findInGroup].
type finder func(ctx context.Context, session []byte, address netip.Addr, now time.Time) (player, error)

// authenticate returns a session's player if they may play, most often in one query.
func (a *API) authenticate(ctx context.Context, find finder, session []byte, address netip.Addr, now time.Time) (player, error) {
	p, err := find(ctx, session, address, now)
	if err != nil {
		return p, err
	}
	a.postgres.Over()
	return p, a.admit(ctx, p, address, now)
}

// admit refuses whoever may not play ranked, and takes them out of their queue, where they would only spoil a proposal.
func (a *API) admit(ctx context.Context, p player, address netip.Addr, now time.Time) error {
	if p.guest {
		return errGuest
	}
	if !p.doubtful {
		return nil
	}
	_, err := a.passGate(ctx, p, address, now)
	if _, refused := errors.AsType[*moderation.RefusedError](err); refused {
		if failure := a.withdraw(ctx, p.account, now); failure != nil {
			return failure
		}
	}
	return err
}

// passGate puts the player to the gate that every login passes, and returns their mute.
func (a *API) passGate(ctx context.Context, p player, address netip.Addr, now time.Time) (*token.Mute, error) {
	authority, err := roles.NewStore(a.o.Site).Authority(ctx, p.account)
	if err != nil {
		return nil, err
	}
	device, err := base64.RawURLEncoding.DecodeString(p.device)
	if err != nil {
		return nil, err
	}
	return moderation.Admit(ctx, a.o.Site, moderation.Applicant{
		AccountID: p.account, Authority: authority, Device: device, Address: address,
	}, now)
}

func (a *API) withdraw(ctx context.Context, account string, now time.Time) error {
	states, err := a.o.Store.States(ctx, now, account)
	if err != nil || states[0].Ticket == nil || states[0].Ticket.State != matchmaking.Waiting {
		return err
	}
	err = a.o.Store.EndTicket(ctx, matchmaking.Request{Account: account, Now: now}, states[0].Ticket.ID, matchmaking.TicketRemoved)
	if errors.Is(err, matchmaking.ErrAlreadyMatched) {
		return nil
	}
	return err
}

type playerCall func(*call, player) (any, error)

func (a *API) asPlayer(answer playerCall) func(*call) (any, error) {
	return a.asPlayerBy(a.findPlayer, answer)
}

// asPlayerBy is the only way to a handler that acts for a player.
func (a *API) asPlayerBy(find finder, answer playerCall) func(*call) (any, error) {
	return func(c *call) (any, error) {
		p, err := a.authenticate(c.ctx, find, c.bearer(), c.address, c.now)
		if err == nil {
			err = a.identified(c, p.account)
		}
		if err != nil {
			return nil, err
		}
		if a.hub.sockets(p.account) == nil { // A socket keeps its player present.
			a.present(c.ctx, p.account)
		}
		return answer(c, p)
	}
}
