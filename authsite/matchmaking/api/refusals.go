package api

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/ladder"
	"dlmp/authsite/moderation"
)

// refusal is what a client is told in place of an answer.
type refusal struct {
	matchmaking.Refusal
	status int
	wait   time.Duration
}

func (r refusal) Error() string { return r.Message }

func refuse(status int, code, message string) refusal {
	return refusal{Refusal: matchmaking.Refusal{Code: code, Message: message}, status: status}
}

func (r refusal) retry(wait time.Duration) refusal {
	r.wait = wait
	return r
}

func malformed(format string, args ...any) refusal {
	return refuse(http.StatusBadRequest, "malformed", fmt.Sprintf(format, args...))
}

func unknownField(name string) refusal {
	return refuse(http.StatusBadRequest, "unknown_field", fmt.Sprintf("The request has the unknown field %.64q.", name))
}

var (
	errBadKey       = refuse(http.StatusBadRequest, "bad_idempotency_key", "Send one Idempotency-Key of 1 to 128 printable ASCII characters, without spaces.")
	errBadPage      = refuse(http.StatusBadRequest, "bad_page", fmt.Sprintf("Ask for one page, from 1 to %d.", ladder.MaxPages))
	errBadRevision  = refuse(http.StatusBadRequest, "bad_protocol_revision", "The protocol's revision must be from 1 to 65,535.")
	errNotWebSocket = refuse(http.StatusBadRequest, "not_websocket", "Open this address as a WebSocket.")
	errNoSession    = refuse(http.StatusUnauthorized, "no_session", "The session is missing or has ended. Log in again.")
	errBadSignature = refuse(http.StatusUnauthorized, "bad_signature", "The call is not signed by the key that it names.")
	errGuest        = refuse(http.StatusForbidden, "guest", "Guests cannot play ranked. Give your account a password or a passkey.")
	errNeedsSteam   = refuse(http.StatusForbidden, "steam_required", "This playlist is for accounts that are linked to Steam.")
	errNotFound     = refuse(http.StatusNotFound, "not_found", "There is no such address. "+Prefix+"/openapi.yaml lists them.")
	errWrongMethod  = refuse(http.StatusMethodNotAllowed, "method_not_allowed", "This address takes another method, which the Allow header names.")
	errTimeout      = refuse(http.StatusRequestTimeout, "timeout", "The request did not arrive whole in time.")
	errTooLarge     = refuse(http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("A body may have %d bytes at most.", MaxBody))
	errRateLimited  = refuse(http.StatusTooManyRequests, "rate_limited", "Too many requests. Wait a moment.")
	errSockets      = refuse(http.StatusTooManyRequests, "too_many_sockets", "Too many connections are open. Close another tab or game.").retry(10 * time.Second)
	errInternal     = refuse(http.StatusInternalServerError, "internal", "Something went wrong on the server, and has been logged.")
	errUnavailable  = refuse(http.StatusServiceUnavailable, "unavailable", "Matchmaking is not available just now. Try again in a moment.").retry(retryPause)
)

// statuses has those of the store's refusals that are not conflicts.
var statuses = map[*matchmaking.Refusal]int{
	matchmaking.ErrBadLatencies:    http.StatusBadRequest,
	matchmaking.ErrBadRoutes:       http.StatusBadRequest,
	matchmaking.ErrUnreachable:     http.StatusBadRequest,
	matchmaking.ErrBadRoute:        http.StatusBadRequest,
	matchmaking.ErrNoRelay:         http.StatusBadRequest,
	matchmaking.ErrBadResult:       http.StatusBadRequest,
	matchmaking.ErrPenalised:       http.StatusForbidden,
	matchmaking.ErrWrongServer:     http.StatusForbidden,
	matchmaking.ErrUnknownPlaylist: http.StatusNotFound,
	matchmaking.ErrUnknownTicket:   http.StatusNotFound,
	matchmaking.ErrUnknownMatch:    http.StatusNotFound,
	matchmaking.ErrKeyReused:       http.StatusUnprocessableEntity,
}

// explain turns the failure of work under ctx into a refusal, and logs what is not the client's doing.
func (a *API) explain(ctx context.Context, err error) refusal {
	if r, ok := errors.AsType[refusal](err); ok {
		return r
	}
	if r, ok := errors.AsType[*moderation.RefusedError](err); ok {
		return refuse(http.StatusForbidden, r.Code, r.Message)
	}
	if r, ok := errors.AsType[*matchmaking.Refusal](err); ok {
		if status, listed := statuses[r]; listed {
			return refusal{Refusal: *r, status: status}
		}
		return refusal{Refusal: *r, status: http.StatusConflict}
	}
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, database.ErrAway), errors.Is(cause, context.DeadlineExceeded):
		a.postgres.Began(cause)
	case cause != nil: // the client has gone
	case isOutage(err):
		a.postgres.Began(err)
	default:
		a.o.Log.Error("the matchmaking API failed", "error", err)
		return errInternal
	}
	return errUnavailable
}

// isOutage reports whether the same work may succeed later.
func isOutage(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The classes: connection, a standby's read-only transaction, rollback, resources, operator's intervention, system.
		return slices.Contains([]string{"08", "25", "40", "53", "57", "58"}, fmt.Sprintf("%.2s", refused.Code))
	}
	_, broken := errors.AsType[net.Error](err)
	return broken || pgconn.SafeToRetry(err) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn)
}
