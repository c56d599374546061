package players_test

import (
	"context"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/link"
	"dlmp/authsite/moderation"
	"dlmp/authsite/sitetest"
	"dlmp/gameserver/admission"
)

// town is a site with its owner.
type town struct {
	*sitetest.Site
	owner sitetest.Client
	store *moderation.Store
}

func newTown(t *testing.T) town {
	s := sitetest.New(t)
	return town{s, s.Owner(), moderation.NewStore(s.DB())}
}

// player makes an account without the cost of a password, and returns it as a line of a roster.
func (s town) player(id uint32, name, address string) link.Player {
	p := sitetest.Player(id, name)
	p.Account, p.Address, p.Device = accounts.NewID(), address, "device"+accounts.NewID()
	sitetest.Must(s.DB().Exec(`INSERT INTO accounts (id, name, name_key, owner, bot, created_at) VALUES ($1, $2, $3, FALSE, FALSE, $4)`,
		p.Account, name, accounts.NameKey(name), time.Now().UnixMilli()))
	return p
}

// on posts an act on a player's account.
func on(c sitetest.Client, act string, p link.Player, pairs ...string) sitetest.Reply {
	return c.Act("/admin/players/"+act, append([]string{"account", p.Account, "reason", "Because", "text", "Noted", "duration", "1d"}, pairs...)...)
}

func (s town) record(p link.Player) moderation.Record {
	return sitetest.Must(s.store.Record(s.T.Context(), p.Account, time.Now()))
}

func (s town) page(p link.Player) sitetest.Reply {
	return s.owner.Get("/admin/players/" + p.Account).Expect(http.StatusOK)
}

// admit asks the gate for an account at an address, and returns its refusal in words.
func (s town) admit(p link.Player) string {
	_, err := moderation.Admit(s.T.Context(), s.DB(), moderation.Applicant{AccountID: p.Account, Address: netip.MustParseAddr(p.Address)}, time.Now())
	if err != nil {
		return err.Error()
	}
	return ""
}

// eventually asks again until holds is true, for what the site does by itself.
func (s town) eventually(what string, holds func() bool) {
	s.T.Helper()
	again, deadline := time.NewTicker(20*time.Millisecond), time.After(time.Minute)
	defer again.Stop()
	for !holds() {
		select {
		case <-again.C:
		case <-deadline:
			s.T.Fatalf("gave up waiting for %s\n%s", what, s.Log.String())
		}
	}
}

// game is a game server's end of the link that keeps its rulings for the test to read.
type game struct {
	sitetest.Game
	town    town
	rulings chan []link.Ruling
}

func (s town) game(changes ...func(*admission.LinkOptions)) game {
	rulings := make(chan []link.Ruling, 1000)
	return game{s.Game(append(changes, func(o *admission.LinkOptions) {
		o.Receive = func(_ context.Context, m link.Message) { rulings <- m.Rulings }
	})...), s, rulings}
}

// again links the same server anew. Like a real one, it has a roster from the start.
func (g game) again(players ...link.Player) game {
	next := g.town.game(func(o *admission.LinkOptions) { o.Key, o.EnrolmentToken = g.Key, "" })
	next.Publish(sitetest.Roster(players...))
	return next
}

// play publishes a roster, and waits until its last player's visit is on record.
func (g game) play(players ...link.Player) {
	g.town.T.Helper()
	g.Publish(sitetest.Roster(players...))
	g.town.eventually("a visit", func() bool {
		stays := g.town.record(players[len(players)-1]).Stays
		return len(stays) > 0 && stays[0].Open && stays[0].ServerID == g.ID
	})
}

// until returns the first message with a ruling that is wanted, and that ruling.
func (g game) until(what string, wanted func(link.Ruling) bool) (link.Ruling, []link.Ruling) {
	g.town.T.Helper()
	for deadline := time.After(time.Minute); ; {
		select {
		case rulings := <-g.rulings:
			for _, r := range rulings {
				if wanted(r) {
					return r, rulings
				}
			}
		case <-deadline:
			g.town.T.Fatalf("no ruling came for %s\n%s", what, g.town.Log.String())
		}
	}
}

// wantEnd waits for the end of one session, and checks that it ends alone.
func (g game) wantEnd(p link.Player, cause, reason string) {
	g.town.T.Helper()
	r, all := g.until("the end of "+p.Name, func(r link.Ruling) bool { return r.Player == p.ID && r.End != nil })
	if r.End.Cause != cause || !strings.Contains(r.End.Reason, reason) {
		g.town.T.Errorf("%s ended with %+v, want %s with %q", p.Name, r.End, cause, reason)
	}
	for _, other := range all {
		if other.End != nil && other.Player != p.ID {
			g.town.T.Errorf("player %d ended with %s: %+v", other.Player, p.Name, other.End)
		}
	}
}
