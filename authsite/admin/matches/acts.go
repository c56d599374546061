package matches

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/pages"
)

const maxReason = 200

var (
	errNotWaiting = pages.Refuse(http.StatusConflict, "gone", "Not done", "That ticket is no longer waiting.")
	errLifted     = pages.Refuse(http.StatusConflict, "gone", "Not done", "That penalty has already been lifted or removed.")
	errOver       = pages.Refuse(http.StatusConflict, "gone", "Not done", "The match is over, and can no longer be voided.")
	errOwnMatch   = pages.Refuse(http.StatusForbidden, "self", "Not done", "Only an owner can void a match that they play in.")
)

// record does an act, which the audit log has before it happens: matchmaking's transactions are not the site's.
func (s section) record(c echo.Context, act audit.Act, do func(context.Context) error) error {
	var failure error
	err := audit.Around(c.Request().Context(), s.DB, admin.Actor(c), act, time.Now(), func(ctx context.Context) audit.Outcome {
		failure = do(ctx)
		if _, refused := errors.AsType[pages.Refusal](failure); refused {
			return audit.Failed
		} else if failure != nil { // The commit's answer may be all that was lost.
			return audit.Unknown
		}
		return audit.Done
	})
	return cmp.Or(failure, err)
}

func (s section) removeTicket(c echo.Context) error {
	ctx := c.Request().Context()
	var t ticket
	err := s.store.Pool.QueryRow(ctx, `SELECT `+withName+` FROM tickets r WHERE id = $1 AND state = 'waiting'`, pages.Field(c, "ticket")).Scan(&t)
	if errors.Is(err, pgx.ErrNoRows) {
		return errNotWaiting
	} else if err != nil {
		return err
	}
	if err := s.Roles.CheckOutranks(ctx, pages.VisitorOf(c).Authority, t.Account); err != nil {
		return err
	}
	act := audit.Act{Action: "ranked.remove", TargetID: t.Account, TargetName: t.Name, Detail: "from " + t.Playlist}
	err = s.record(c, act, func(ctx context.Context) error {
		err := s.store.EndTicket(ctx, matchmaking.Request{Account: t.Account, Now: time.Now()}, t.ID, matchmaking.TicketRemoved)
		if _, refused := errors.AsType[*matchmaking.Refusal](err); refused {
			return errNotWaiting
		}
		return err
	})
	if err != nil {
		return err
	}
	return admin.Done(c, "Took "+called(t.Name)+" out of the queue.", queuesPath)
}

func (s section) lift(c echo.Context) error {
	ctx := c.Request().Context()
	var p penalty
	err := s.store.Pool.QueryRow(ctx, `SELECT `+withName+` FROM penalties r WHERE account_id = $1 AND match_id = $2 AND lifted_by IS NULL`,
		pages.Field(c, "account"), pages.Field(c, "match")).Scan(&p)
	if errors.Is(err, pgx.ErrNoRows) {
		return errLifted
	} else if err != nil {
		return err
	}
	// Nobody but an owner outranks themselves, so nobody else lifts their own.
	if err := s.Roles.CheckOutranks(ctx, pages.VisitorOf(c).Authority, p.Account); err != nil {
		return err
	}
	act := audit.Act{Action: "ranked.pardon", TargetID: p.Account, TargetName: p.Name, Detail: string(p.Offence) + " in match " + p.Match}
	err = s.record(c, act, func(ctx context.Context) error {
		lifted, err := s.store.LiftPenalty(ctx, p.Account, p.Match, pages.VisitorOf(c).Name)
		if err == nil && !lifted {
			return errLifted
		}
		return err
	})
	if err != nil {
		return err
	}
	return admin.Done(c, "Lifted the penalty of "+called(p.Name)+".", penaltiesPath)
}

func (s section) void(c echo.Context) error {
	m, err := s.readMatch(c, pages.Field(c, "match"))
	if err != nil {
		return err
	}
	if err := checkVoid(c, m); err != nil {
		return err
	}
	reason, err := admin.Line(c, "reason", maxReason, "Give a reason.")
	if err != nil {
		return err
	}
	err = s.record(c, audit.Act{Action: "ranked.void", TargetName: "match " + m.ID, Detail: reason}, func(ctx context.Context) error {
		err := s.store.Void(ctx, m.ID, pages.VisitorOf(c).Name+": "+reason, time.Now())
		if errors.Is(err, matchmaking.ErrTooLate) {
			return errOver
		}
		return err
	})
	if err != nil {
		return err
	}
	return admin.Done(c, "Voided the match. Nobody is rated or penalised for it.", matchesPath+"/"+m.ID)
}

// checkVoid says why the visitor cannot void a match. One whose result was not delivered can be, to keep a late one from counting.
func checkVoid(c echo.Context, m *matchmaking.Match) error {
	switch v := pages.VisitorOf(c); {
	case m.Deadline.IsZero() && m.State != matchmaking.Undelivered:
		return errOver
	case m.Participant(v.ID) != nil && !v.Authority.Owner:
		return errOwnMatch
	}
	return nil
}

func called(name string) string {
	if name == "" {
		return "a deleted account"
	}
	return admin.Isolate(name)
}
