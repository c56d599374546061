package gameserver

import (
	"context"
	"fmt"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// A query is something that the admin panel may ask over the link. It runs off the step's goroutine.
type query struct {
	permission string
	answer     func(s *Server, ctx context.Context, admin token.Command) (any, error)
}

var queries = map[string]query{
	"complete": {link.ServerConsole, func(s *Server, ctx context.Context, c token.Command) (any, error) {
		if len(c.Args) != 1 {
			return nil, fmt.Errorf("complete takes one line, not %d", len(c.Args))
		}
		return s.Complete(ctx, callerOf(c), c.Args[0])
	}},
}

// answer runs an admin's query from the link.
func (s *Server) answer(ctx context.Context, c token.Command) (string, any, error) {
	q, known := queries[c.Command]
	if !known {
		q, known = pageQueries[c.Command]
	}
	if !known {
		return "", nil, fmt.Errorf("this game server does not know the query %q; it may be older than the site", c.Command)
	}
	if !callerOf(c).May(q.permission) {
		return "", nil, fmt.Errorf("you lack the permission %s", q.permission)
	}
	data, err := q.answer(s, ctx, c)
	return "", data, err
}
