package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// The allocations that succeed as requests, and take no server.
var (
	ErrNoCapacity = errors.New("the fleet has no Ready server, or does not exist")
	ErrContention = errors.New("other allocations won the race for the fleet's servers")
)

// Error is a request that failed.
type Error struct {
	// Status is HTTP's, or 0 without a readable reply.
	Status int
	// Final means that the same request would fail again: it is invalid, or the token lacks the right.
	Final bool
	// InDoubt means that the request may have had its effect, or may have it yet.
	InDoubt bool
	// RetryAfter is the pause that the cluster asked for, if any.
	RetryAfter time.Duration

	cause error
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return "Kubernetes: " + e.cause.Error()
	}
	return fmt.Sprintf("Kubernetes answered %d: %v", e.Status, e.cause)
}

func (e *Error) Unwrap() error { return e.cause }

// refusal reads a Status object, or the plain text that Agones and the API server's proxy send.
func refusal(response *http.Response, body []byte) *Error {
	const maxMessage = 400
	var status struct{ Message string }
	if json.Unmarshal(body, &status) != nil || status.Message == "" {
		status.Message = string(body[:min(len(body), 4*maxMessage)])
	}
	e := &Error{Status: response.StatusCode, cause: fmt.Errorf("%.*s", maxMessage, strings.Join(strings.Fields(strings.ToValidUTF8(status.Message, "?")), " "))}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); err == nil {
		e.RetryAfter = time.Duration(seconds) * time.Second
	}
	switch e.Status {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusUnprocessableEntity:
		e.Final = true
	case http.StatusServiceUnavailable: // it never reached Agones
	default:
		e.InDoubt = e.Status >= http.StatusInternalServerError
	}
	return e
}
