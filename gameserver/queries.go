package gameserver

import (
	"context"
	"errors"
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
	link.QueryOverview:      taking(0, "", (*Server).overview), // each part has a permission of its own
	link.QueryHistory:       taking(2, link.ServerView, (*Server).historySince),
	link.QueryResources:     taking(0, link.ResourcesView, (*Server).listResources),
	link.QueryPositions:     taking(0, link.PlayersView, (*Server).listPositions),
	link.QueryLevel:         taking(2, link.PlayersView, (*Server).levelPage),
	link.QueryMapInUse:      taking(0, link.MapsEdit, (*Server).describeMap),
	link.QueryMapExport:     taking(1, link.MapsEdit, (*Server).exportMap),
	link.QueryMapRead:       taking(2, link.MapsEdit, (*Server).readMapPart),
	link.QueryMapWrite:      taking(2, link.MapsEdit, (*Server).writeMapPart),
	link.QueryMapUpload:     taking(4, link.MapsEdit, (*Server).uploadMap),
	link.QueryMapRestore:    taking(1, link.MapsEdit, (*Server).restoreMap),
	link.QueryLog:           taking(1, link.ServerConsole, (*Server).logAfter),
	link.QueryConfiguration: taking(0, link.ServerConfigure, (*Server).configuration),
	link.QueryPermissions: taking(0, link.StaffManage, func(s *Server, ctx context.Context, _ token.Command) (any, error) {
		return await(ctx, s, func(reply func([]link.Permission, error)) { reply(s.sim.Host.Permissions(), nil) })
	}),
	link.QueryComplete: taking(1, link.ServerConsole, func(s *Server, ctx context.Context, c token.Command) (any, error) {
		return s.Complete(ctx, callerOf(c), c.Args[0])
	}),
}

// taking returns a query that has so many arguments.
func taking(args int, permission string, answer func(*Server, context.Context, token.Command) (any, error)) query {
	return query{permission, func(s *Server, ctx context.Context, c token.Command) (any, error) {
		if len(c.Args) != args {
			return nil, fmt.Errorf("%s takes %d arguments, not %d", c.Command, args, len(c.Args))
		}
		return answer(s, ctx, c)
	}}
}

// executeDiscreetly is execute for the link. Any command may print an address, also a resource's.
func (s *Server) executeDiscreetly(ctx context.Context, c token.Command) (string, any, error) {
	output, data, err := s.execute(ctx, c)
	if callerOf(c).May(link.PlayersAddresses) {
		return output, data, err
	}
	if err != nil {
		err = errors.New(link.HideAddresses(err.Error()))
	}
	return link.HideAddresses(output), data, err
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
