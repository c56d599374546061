package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/onetime"
)

// Handshake finds out which enrolled server is at the other end of conn, and returns its id.
// It tells a peer that it refuses why.
func (h *Hub) Handshake(ctx context.Context, conn *link.Conn) (serverID string, err error) {
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	serverID, err = h.identify(ctx, conn)
	if refusal, ok := errors.AsType[*link.Refusal](err); ok {
		_ = conn.Send(ctx, link.Message{Refusal: refusal}) // The connection ends either way.
	}
	return serverID, err
}

func (h *Hub) identify(ctx context.Context, conn *link.Conn) (string, error) {
	challenge := link.Challenge{Version: link.Version, Nonce: rand.Text()}
	m, err := conn.Exchange(ctx, link.Message{Challenge: &challenge})
	if err != nil {
		return "", err
	}
	hello := m.Hello
	if hello == nil {
		return "", &link.Refusal{Code: link.RefusedInvalid, Message: "the first message must be a hello"}
	}
	if refusal := hello.Check(challenge); refusal != nil {
		return "", refusal
	}
	if enrolled, err := h.registry.update(ctx, hello); err != nil || enrolled {
		return hello.Server, err
	}

	const notEnrolled = "this game server is not enrolled; give it an enrolment token from the site"
	m, err = conn.Exchange(ctx, link.Message{Refusal: &link.Refusal{Code: link.RefusedNotEnrolled, Message: notEnrolled}})
	if err != nil || m.Enrol == nil {
		return "", errors.New(notEnrolled)
	}
	err = h.registry.enrol(ctx, hello, m.Enrol.Token, time.Now())
	if errors.Is(err, onetime.ErrInvalid) {
		return "", &link.Refusal{Code: link.RefusedEnrolment, Message: "the enrolment token is unknown, used or expired; get a new one from the site"}
	}
	return hello.Server, err
}
