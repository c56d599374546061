package gameserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script"
)

// maxViewerKey bounds the key that a browser chooses for its viewer, in bytes.
const maxViewerKey = 64

// pageQueries serve the views that resources add to the admin panel, and tell resources of deleted accounts.
// Each page has a permission of its own, which every query about it checks.
var pageQueries = map[string]query{
	link.QueryPages:      {answer: (*Server).listPages},
	link.QueryPage:       taking(1, "", (*Server).findPage),
	link.QueryPageFile:   taking(3, "", (*Server).pageFile),
	link.QueryPageNews:   ofViewer(2, (*Server).watchPage),
	link.QueryPageAction: ofViewer(3, (*Server).actOnPage),
	link.QueryPageClose:  ofViewer(0, (*Server).closePage),
	link.QueryDeletions:  {answer: (*Server).takeDeletions},
}

// ofViewer describes a query that takes a page, a viewer and so many more arguments.
func ofViewer(more int, answer func(*Server, context.Context, script.PageRequest, []string) (any, error)) query {
	return taking(2+more, "", func(s *Server, ctx context.Context, c token.Command) (any, error) {
		if key := c.Args[1]; key == "" || len(key) > maxViewerKey {
			return nil, fmt.Errorf("a viewer's key has 1 to %d bytes", maxViewerKey)
		}
		return answer(s, ctx, script.PageRequest{Admin: adminOf(c), Page: c.Args[0], Key: c.Args[1]}, c.Args[2:])
	})
}

func adminOf(c token.Command) script.Admin {
	return script.Admin{Caller: callerOf(c), Account: c.Account}
}

func (s *Server) listPages(_ context.Context, c token.Command) (any, error) {
	return slices.DeleteFunc(s.sim.Host.Shelf().Pages(), func(p link.Page) bool { return !callerOf(c).May(p.Permission) }), nil
}

func (s *Server) findPage(_ context.Context, c token.Command) (any, error) {
	page := s.sim.Host.Shelf().Page(c.Args[0])
	if page == nil {
		return nil, nil
	}
	found := link.Page{Name: page.Frame.Name, Permission: page.Permission}
	if callerOf(c).May(page.Permission) {
		found.Label = page.Frame.Title
	}
	return found, nil
}

func (s *Server) pageFile(_ context.Context, c token.Command) (any, error) {
	page := s.sim.Host.Shelf().Page(c.Args[0])
	if page == nil {
		return nil, nil
	}
	if err := adminOf(c).MayView(page); err != nil || page.File(c.Args[1]) == nil {
		return nil, err
	}
	content, digest := page.File(c.Args[1]).Content()
	offset, err := strconv.Atoi(c.Args[2])
	if err != nil || offset < 0 || offset > len(content) {
		return nil, errors.New("the offset is not within the file")
	}
	return link.PageFile{Size: len(content), Digest: digest, Static: page.Frame.Static, Part: content[offset:min(offset+link.PageFilePart, len(content))]}, nil
}

// run tells this process from the server's earlier ones, whose versions of a page also began at 1.
func (s *Server) run() string { return strconv.FormatInt(s.epoch.UnixNano(), 36) }

func (s *Server) watchPage(ctx context.Context, q script.PageRequest, args []string) (any, error) {
	var seen uint64
	if args[0] == s.run() {
		seen, _ = strconv.ParseUint(args[1], 10, 64) // what is no version has not been seen
	}
	news, err := await(ctx, s, func(reply func(link.PageNews, error)) { s.sim.Host.WatchPage(q, seen, reply) })
	if errors.Is(err, context.Canceled) { // the link has dropped
		_ = s.inbox.request(func() { _ = s.sim.Host.ClosePage(q) }) // failing that, the viewer's lease runs out
	}
	news.Run = s.run()
	return news, err
}

func (s *Server) actOnPage(ctx context.Context, q script.PageRequest, args []string) (any, error) {
	action := protocol.ViewAction{ID: args[0], Name: args[1], Fields: args[2]}
	if len(action.ID) > protocol.MaxActionID || len(action.Name) > protocol.MaxName {
		return nil, errors.New("the action's id or name is too long")
	}
	answer, err := await(ctx, s, func(reply func(link.PageAnswer, error)) { s.sim.Host.ActOnPage(q, action, reply) })
	if errors.Is(err, context.DeadlineExceeded) { // a step that is held up may yet run it
		answer, err = script.UnknownOutcome("The game server has not answered yet."), nil
	}
	answer.News.Run = s.run()
	return answer, err
}

func (s *Server) closePage(ctx context.Context, q script.PageRequest, _ []string) (any, error) {
	return await(ctx, s, func(reply func(any, error)) { reply(nil, s.sim.Host.ClosePage(q)) })
}

func (s *Server) takeDeletions(ctx context.Context, c token.Command) (any, error) {
	if c.Account != link.SiteAccount {
		return nil, errors.New("only the site itself says which accounts are deleted")
	}
	var batch link.Deletions
	if len(c.Args) > 0 {
		if err := json.Unmarshal([]byte(c.Args[0]), &batch); err != nil {
			return nil, fmt.Errorf("read the deleted accounts: %w", err)
		}
	}
	return await(ctx, s, func(reply func([]link.Deletion, error)) { reply(s.sim.Host.TakeDeletions(batch), nil) })
}
