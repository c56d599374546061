package storage

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// refusal is PostgreSQL's answer to a statement, worded for the statement's author.
type refusal struct{ *pgconn.PgError }

func (r refusal) Error() string {
	if r.Hint != "" {
		return r.Message + " (" + r.Hint + ")"
	}
	return r.Message
}

func postgresError(conn *pgconn.PgConn, err error) error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return errResultSize
	}
	answer, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case answered && conn.IsClosed():
		return fmt.Errorf("%w: PostgreSQL ended it (%s); the next call reconnects", ErrConnection, answer.Message)
	case conn.IsClosed():
		return fmt.Errorf("%w: the connection to PostgreSQL was lost; the next call reconnects", ErrConnection)
	case answered && answer.Code == "53100":
		return ErrDiskFull
	case answered:
		return refusal{answer}
	}
	return err
}

// WithoutURL rewords the driver's failure to connect, so that it shows no password. Other errors stay as they are.
func WithoutURL(err error) error {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return connectError(err)
	}
	return err
}

// connectError repeats no part of the URL: an unescaped sign can push a piece of the password into the host or the database name.
func connectError(err error) error {
	reason := "PostgreSQL did not answer as expected; check the URL's host, port and sslmode"
	if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch {
		case answer.Code == "28P01":
			reason = "PostgreSQL refused the user name or password"
		case strings.HasPrefix(answer.Code, "28"):
			reason = "PostgreSQL does not let this role log in from here; check the role and pg_hba.conf"
		case answer.Code == "3D000":
			reason = "PostgreSQL has no database of that name; create it"
		case answer.Code == "42501":
			reason = "the role lacks the CONNECT right on the PostgreSQL database"
		case answer.Code == "53300":
			reason = "PostgreSQL has too many connections; each resource with storage needs one"
		case answer.Code == "57P03":
			reason = "PostgreSQL is starting or stopping"
		default:
			reason = "PostgreSQL refused the connection with code " + answer.Code + "; see its log"
		}
	} else if _, ok := errors.AsType[*net.DNSError](err); ok {
		reason = "the host name in the PostgreSQL URL was not found"
	} else if errno, ok := errors.AsType[syscall.Errno](err); ok {
		reason = fmt.Sprintf("PostgreSQL cannot be reached (%v); check that it runs, and the URL's host and port", errno)
	}
	return fmt.Errorf("%w: %s", ErrConnection, reason)
}
