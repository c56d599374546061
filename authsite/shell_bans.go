package authsite

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"dlmp/authsite/accounts"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/moderation"
	"dlmp/authsite/roles"
)

// operator has an owner's rank, which whoever has the shell could take anyway.
func operator() moderation.Staff {
	return moderation.Staff{Actor: audit.Shell, Authority: roles.Authority{Owner: true}, Now: time.Now()}
}

// Ban is a new ban, as the shell shows it.
type Ban struct {
	ID      string `json:"id"`
	Account string `json:"account"`
	Name    string `json:"name"`
	// EndsAt is nil for a permanent one.
	EndsAt *time.Time `json:"ends_at"`
}

// Ban fills in the order's account and end, and carries it out. A length of 0 is for ever.
func (s *Shell) Ban(ctx context.Context, name string, order moderation.BanOrder, length time.Duration) (ban Ban, err error) {
	order.Reason = strings.TrimSpace(order.Reason)
	if r := order.Reason; r == "" || strings.ContainsFunc(r, unicode.IsControl) || utf8.RuneCountInString(r) > moderation.MaxReasonLength {
		return ban, fmt.Errorf("give the reason as one line of up to %d characters", moderation.MaxReasonLength)
	}
	if order.Account, err = s.find(ctx, name); err != nil {
		return ban, err
	}
	by := operator()
	if ban.Account, ban.Name = order.Account.ID, order.Account.Name; length > 0 {
		order.EndsAt = by.Now.Add(length)
		ban.EndsAt = new(order.EndsAt.UTC().Truncate(time.Second))
	}
	if ban.ID, err = moderation.NewStore(s.db).Ban(ctx, by, order); err == nil {
		s.db.Signal(ctx, database.Standings)
	}
	return ban, err
}

// Pardon names the bans that were lifted, and those that still hold for the same account, device or address.
type Pardon struct {
	Lifted    []string `json:"lifted"`
	Remaining []string `json:"remaining"`
}

// Unban lifts every ban of the account that has the name or, if none has, the ban that has it as its id.
func (s *Shell) Unban(ctx context.Context, name string) (Pardon, error) {
	store, by := moderation.NewStore(s.db), operator()
	p := Pardon{Remaining: []string{}}
	account, err := s.accounts.ByName(ctx, name)
	if errors.Is(err, accounts.ErrUnknown) {
		p.Lifted = []string{strings.ToUpper(name)}
		if err = store.Lift(ctx, by, p.Lifted[0]); errors.Is(err, moderation.ErrGone) {
			return p, fmt.Errorf("there is no account named %q, and no ban with that id holds", name)
		}
	} else if err == nil {
		if p.Lifted, err = store.LiftAll(ctx, by, account); errors.Is(err, moderation.ErrGone) {
			return p, fmt.Errorf("%s has no ban; to lift one of a device or an address, give its id", account.Name)
		}
	}
	if err != nil {
		return p, err
	}
	s.db.Signal(ctx, database.Standings)
	for _, id := range p.Lifted {
		others, _ := store.Overlapping(ctx, id, by.Now) // The act is done, and an error must not say otherwise.
		p.Remaining = append(p.Remaining, others...)
	}
	slices.Sort(p.Remaining)
	p.Remaining = slices.Compact(p.Remaining)
	return p, nil
}
