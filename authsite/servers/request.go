package servers

import (
	"context"
	"errors"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// ErrTooLong means that a command's arguments do not fit in a token.
var ErrTooLong = errors.New("the command is too long")

// request is a signed command or query on its way to one connection.
type request struct {
	ServerID string `json:"server"`
	LinkID   string `json:"link"`
	Query    bool   `json:"query"`
	Token    string `json:"token"`

	Attachment []byte `json:"attachment,omitempty"`
}

// Run sends a command through the very connection that gave the status, whichever site process holds it,
// and waits for the result. So a player id from the status's roster cannot hit someone else after a restart.
func (h *Hub) Run(ctx context.Context, to Status, command token.Command) (link.Result, error) {
	return h.request(ctx, to, command, request{})
}

// Ask is [Hub.Run] for a query.
func (h *Hub) Ask(ctx context.Context, to Status, query token.Command) (link.Result, error) {
	return h.Attach(ctx, to, query, nil)
}

// Attach is [Hub.Ask] with a [link.Command.Attachment].
func (h *Hub) Attach(ctx context.Context, to Status, query token.Command, attachment []byte) (link.Result, error) {
	return h.request(ctx, to, query, request{Query: true, Attachment: attachment})
}

// request signs a command into r, addresses r and sends it.
func (h *Hub) request(ctx context.Context, to Status, command token.Command, r request) (link.Result, error) {
	now := time.Now()
	signed, err := h.identity.Keys.Signer(now).SignCommand(command, to.ID, now)
	if err != nil {
		return link.Result{}, err
	}
	if len(signed) > token.MaxSize {
		return link.Result{}, ErrTooLong
	}
	r.ServerID, r.LinkID, r.Token = to.ID, to.linkID, signed
	if to.process != "" {
		return h.relay.forward(ctx, to.process, r)
	}
	return h.deliver(ctx, r)
}

// deliver runs a request on a link that this process holds.
func (h *Hub) deliver(ctx context.Context, r request) (link.Result, error) {
	l := h.link(r.ServerID)
	if l == nil || l.id != r.LinkID {
		return link.Result{}, ErrLinkDown
	}
	return l.run(ctx, r)
}
