package gameserver

import (
	"crypto/ed25519"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// The site checks these too, so no test through it can show that the game server does.
func TestTheGameServerChecksEachQueryAndCommandItself(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	s := New(Options{
		Rules: Rules{Log: slog.New(slog.DiscardHandler)}, StepRate: 20, Key: key,
		Warnings: func() []string { return []string{"a warning"} },
	})
	allBut := func(lacked ...string) (held []string) {
		for _, p := range link.Permissions {
			if !slices.Contains(lacked, p.Name) {
				held = append(held, p.Name)
			}
		}
		return held
	}
	for name, needs := range map[string]string{
		link.QueryHistory: link.ServerView, link.QueryResources: link.ResourcesView, link.QueryPositions: link.PlayersView,
		link.QueryLevel: link.PlayersView, link.QueryLog: link.ServerConsole, link.QueryComplete: link.ServerConsole, link.QueryConfiguration: link.ServerConfigure,
		link.QueryPermissions: link.StaffManage,
	} {
		if _, _, err := s.answer(t.Context(), token.Command{Command: name, Permissions: allBut(needs)}); err == nil || !strings.Contains(err.Error(), needs) {
			t.Errorf("%s without %s: %v", name, needs, err)
		}
		if _, _, err := s.answer(t.Context(), token.Command{Command: name, Owner: true, Args: []string{"1", "2", "3"}}); err == nil {
			t.Errorf("%s took three arguments", name)
		}
	}
	_, data, err := s.answer(t.Context(), token.Command{Command: link.QueryOverview, Permissions: allBut(link.ServerView, link.ServerRestart)})
	if o := data.(link.Overview); err != nil || o.Health != nil || o.Restarts != nil || o.Warnings != nil {
		t.Errorf("the overview gave away %+v, %v", o, err)
	}
	for _, command := range s.configCommands(nil) {
		if command.Permission != link.ServerConfigure {
			t.Errorf("%s needs %q", command.Name, command.Permission)
		}
	}
	for _, command := range s.restartCommands() {
		if command.Permission != link.ServerRestart {
			t.Errorf("%s needs %q", command.Name, command.Permission)
		}
	}
}
