package moderation

import (
	"context"
	"fmt"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/link"
)

// maxOpenWarnings is how many warnings a player is given at once. Later ones follow as those are acknowledged.
const maxOpenWarnings = 5

var (
	endRevoked = &link.End{Cause: link.EndRevoked,
		Reason: "This login was ended: its device was removed, or the account's credentials were changed, or the account was deleted."}
	endReplaced = &link.End{Cause: link.EndReplaced, Reason: "Your account joined another server."}
)

// verdict is what should hold for one player who is online.
type verdict struct {
	link.Ruling
	digest string
}

// judge returns a verdict for each player, by id, in a number of queries that does not depend on theirs.
func (s *Store) judge(ctx context.Context, serverID string, players []link.Player, now time.Time) (map[uint32]verdict, error) {
	verdicts := map[uint32]verdict{}
	if len(players) == 0 {
		return verdicts, nil
	}
	staff, err := s.roles.Authorities(ctx)
	if err != nil {
		return nil, err
	}
	facts, err := readSessions(ctx, s.db, serverID, players)
	if err != nil {
		return nil, err
	}
	subjects := each(players, func(p link.Player) subject {
		return subject{account: p.Account, guest: facts.guests[p.Account], authority: staff[p.Account], device: p.Device, address: parseAddress(p.Address)}
	})
	rules, err := readRules(ctx, s.db, subjects, now)
	if err != nil {
		return nil, err
	}
	for i, p := range players {
		r := link.Ruling{Player: p.ID}
		elsewhere, moved := facts.joinedElsewhere[p.Account]
		switch refused := rules.refusal(subjects[i], now); {
		case refused != nil && refused.Code == CodeBanned:
			r.End = &link.End{Cause: link.EndBanned, Reason: refused.Message}
		case p.Grant != "" && !facts.granted[p.Grant]:
			r.End = endRevoked
		case refused != nil:
			r.End = &link.End{Cause: link.EndRefused, Reason: refused.Message}
		case moved && elsewhere >= p.JoinedAt.UnixMilli():
			r.End = endReplaced
		default:
			authority := staff[p.Account].InForce()
			r.Standing = link.Standing{
				Owner: authority.Owner, Permissions: authority.Permissions, Withheld: WithheldRank(staff[p.Account]),
				Guest: facts.guests[p.Account], Mute: rules.mutes[p.Account], Warnings: facts.warnings[p.Account],
			}
		}
		verdicts[p.ID] = verdict{r, r.Standing.Digest()}
	}
	return verdicts, nil
}

// sessions is what matters only for those who are already online.
type sessions struct {
	granted, guests map[string]bool
	// joinedElsewhere has the time of each account's last join, if that was of another server.
	joinedElsewhere map[string]int64
	warnings        map[string][]link.Warning
}

func readSessions(ctx context.Context, q database.Querier, serverID string, players []link.Player) (s sessions, err error) {
	s = sessions{guests: map[string]bool{}, joinedElsewhere: map[string]int64{}, warnings: map[string][]link.Warning{}}
	s.granted, err = readSet(ctx, q, `SELECT grant_id FROM devices WHERE grant_id`+inSet+` AND revoked_at IS NULL`,
		set(each(players, func(p link.Player) string { return p.Grant })))
	if err != nil {
		return s, fmt.Errorf("read devices: %w", err)
	}
	ids := set(each(players, func(p link.Player) string { return p.Account }))
	_, err = database.All(ctx, q, func(scan database.Scan) (struct{}, error) {
		var joined time.Time
		account, err := accounts.Scan(scan, database.Time(&joined))
		if s.guests[account.ID] = account.Guest; !joined.IsZero() {
			s.joinedElsewhere[account.ID] = joined.UnixMilli()
		}
		return struct{}{}, err
	}, `SELECT `+accounts.Columns+`, last_joined_at FROM accounts
		LEFT JOIN players ON players.account_id = accounts.id AND last_server_id <> $2 WHERE accounts.id`+inSet, ids, serverID)
	if err != nil {
		return s, fmt.Errorf("read accounts: %w", err)
	}
	_, err = database.All(ctx, q, func(scan database.Scan) (account string, err error) {
		var w link.Warning
		if err = scan(&account, &w.ID, &w.Text); len(s.warnings[account]) < maxOpenWarnings {
			s.warnings[account] = append(s.warnings[account], w)
		}
		return account, err
	}, `SELECT account_id, id, text FROM player_entries WHERE account_id`+inSet+` AND kind = 'warning' AND acknowledged_at IS NULL ORDER BY id`, ids)
	if err != nil {
		return s, fmt.Errorf("read warnings: %w", err)
	}
	return s, nil
}
