package moderation

import (
	"bytes"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/roles"
	"dlmp/authsite/settings"
	"dlmp/authsite/token"
)

// subject is someone to be judged, at the gate or online.
type subject struct {
	account   string
	guest     bool
	authority roles.Authority
	device    string
	address   netip.Addr
}

// rules is what the database says about some subjects at one time. Any number of them costs the same few queries.
type rules struct {
	bans      activeBans
	guests    bool
	allowList bool
	allowed   map[string]bool
	mutes     map[string]*token.Mute
}

func readRules(ctx context.Context, q database.Querier, subjects []subject, now time.Time) (r rules, err error) {
	if r.bans, err = readBans(ctx, q, subjects, now); err != nil {
		return r, err
	}
	accounts := set(each(subjects, func(s subject) string { return s.account }))
	if r.mutes, err = readMutes(ctx, q, accounts, now); err != nil {
		return r, err
	}
	if r.guests, err = settings.Guests.On(ctx, q); err != nil {
		return r, err
	}
	if r.allowList, err = settings.AllowList.On(ctx, q); err != nil || !r.allowList {
		return r, err
	}
	if r.allowed, err = readSet(ctx, q, `SELECT account_id FROM allow_list WHERE account_id`+inSet, accounts); err != nil {
		return r, fmt.Errorf("read the allow-list: %w", err)
	}
	return r, nil
}

// refusal returns nil for someone who may play.
func (r rules) refusal(s subject, now time.Time) *RefusedError {
	if refused := r.bans.refusal(s, now); refused != nil {
		return refused
	}
	if s.guest && !r.guests {
		return &RefusedError{Code: CodeNoGuests, Message: "This server does not take guests now. Log in to an account, or register one."}
	}
	if r.allowList && !r.allowed[s.account] && !s.authority.IsStaff() {
		return &RefusedError{Code: CodeNotAllowed,
			Message: "This server admits only the players on its allow-list, and your account is not on it. Ask its staff to add you."}
	}
	return nil
}

func readSet(ctx context.Context, q database.Querier, query string, args ...any) (map[string]bool, error) {
	members, err := database.All(ctx, q, database.One[string], query, args...)
	found := make(map[string]bool, len(members))
	for _, m := range members {
		found[m] = true
	}
	return found, err
}

func readMutes(ctx context.Context, q database.Querier, accounts string, now time.Time) (map[string]*token.Mute, error) {
	mutes := map[string]*token.Mute{}
	_, err := database.All(ctx, q, func(scan database.Scan) (account string, err error) {
		var m token.Mute
		err = scan(&account, &m.Reason, database.Time(&m.Until))
		mutes[account] = &m
		return account, err
	}, `SELECT account_id, text, ends_at FROM player_entries WHERE account_id`+inSet+` AND kind = 'mute' AND `+inForce, accounts, now.UnixMilli())
	if err != nil {
		return nil, fmt.Errorf("read mutes: %w", err)
	}
	return mutes, nil
}

// activeBans holds, for each account, device and range, the ban of it that lasts longest.
type activeBans struct {
	byAccount, byDevice map[string]*Ban
	byRange             map[netip.Prefix]*Ban
	lengths             []int // of the prefixes in byRange
}

func readBans(ctx context.Context, q database.Querier, subjects []subject, now time.Time) (activeBans, error) {
	a := activeBans{byAccount: map[string]*Ban{}, byDevice: map[string]*Ban{}, byRange: map[netip.Prefix]*Ban{}}
	lowest, highest := bytes.Repeat([]byte{0xff}, 16), make([]byte, 16)
	for _, s := range subjects {
		key := s.address.As16()
		if bytes.Compare(key[:], lowest) < 0 {
			lowest = key[:]
		}
		if bytes.Compare(key[:], highest) > 0 {
			highest = key[:]
		}
	}
	_, err := database.All(ctx, q, func(scan database.Scan) (b Ban, err error) {
		var by, key string
		switch b, err = scanBan(scan, &by, &key); by {
		case "account":
			a.byAccount[key] = longer(a.byAccount[key], &b)
		case "device":
			a.byDevice[key] = longer(a.byDevice[key], &b)
		case "range":
			a.byRange[b.Range] = longer(a.byRange[b.Range], &b)
			if !slices.Contains(a.lengths, b.Range.Bits()) {
				a.lengths = append(a.lengths, b.Range.Bits())
			}
		}
		return b, err
	}, `SELECT `+banColumns+`, 'account', account_id FROM bans WHERE account_id`+inSet+` AND `+inForce+`
		UNION ALL SELECT `+banColumns+`, 'device', device_key FROM banned_devices JOIN bans ON bans.id = ban_id
			WHERE device_key IN (SELECT key FROM json_each($3)) AND `+inForce+`
		UNION ALL SELECT `+banColumns+`, 'range', '' FROM bans WHERE range_first <= $5 AND range_last >= $4 AND `+inForce,
		set(each(subjects, func(s subject) string { return s.account })), now.UnixMilli(),
		set(each(subjects, func(s subject) string { return s.device })), lowest, highest)
	if err != nil {
		return a, fmt.Errorf("read bans: %w", err)
	}
	return a, nil
}

// longer prefers a, and takes nil for no ban.
func longer(a, b *Ban) *Ban {
	if a == nil || (b != nil && !a.EndsAt.IsZero() && (b.EndsAt.IsZero() || b.EndsAt.After(a.EndsAt))) {
		return b
	}
	return a
}

// refusal tells of the ban that keeps the subject out longest. Only a ban of the account itself holds for an owner,
// so nobody can shut one out through a shared computer or network.
func (a activeBans) refusal(s subject, now time.Time) *RefusedError {
	ban := a.byAccount[s.account]
	if !s.authority.Owner {
		ban = longer(ban, a.byDevice[s.device])
		for _, length := range a.lengths {
			if prefix, err := s.address.Prefix(length); err == nil {
				ban = longer(ban, a.byRange[prefix])
			}
		}
	}
	if ban == nil {
		return nil
	}
	who := "Your network address is"
	if s.account != "" && ban.AccountID == s.account {
		who = accountIs
	} else if device := a.byDevice[s.device]; device != nil && device.ID == ban.ID {
		who = "This device is"
	}
	return ban.refusal(who, now)
}

const accountIs = "Your account is"

func (b Ban) refusal(who string, now time.Time) *RefusedError {
	return &RefusedError{Code: CodeBanned, Ban: &b, Message: fmt.Sprintf("%s banned from this server: %s %s To appeal, quote ban %s.",
		who, link.Quoted(b.Reason), link.Ending(b.EndsAt, now), b.ID)}
}
