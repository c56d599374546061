package api_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/moderation"
	"dlmp/authsite/sitetest"
)

func TestAGroupIsOneTransactionAndOutlivesTheClientOfItsFirstMember(t *testing.T) {
	w := newWorld(t)
	p := w.start((*api.API).FillGroups)
	const ticket = `{"playlist":"duel","routes":["direct"],"latencies":{"eu":20}}`

	first := p.player("First")
	ctx, hangUp := context.WithCancel(w.ctx)
	request := sitetest.Must(http.NewRequestWithContext(ctx, http.MethodPost, p.origin+api.Prefix+"/tickets", strings.NewReader(ticket)))
	request.Header.Set("Authorization", "Bearer "+first.Session.Token)
	var members sync.WaitGroup
	members.Go(func() {
		if response, err := w.http.Do(request); err == nil {
			t.Error("the first member was answered before the group was full:", response.Status, response.Body.Close())
		}
	})
	w.eventually("the first member waits", func() bool { return p.Boarding() == 1 })
	hangUp()
	members.Wait()

	for i := range api.MaxGroup - 1 {
		member := p.player(fmt.Sprint("Member", i))
		members.Go(func() {
			shown := read[api.State](p.send("POST /tickets", ticket, member.headers()...))
			if own := w.State(member.id).Ticket; shown.Phase != api.Queued || shown.Ticket.ID != own.ID {
				t.Errorf("the holder of %+v was shown %+v", own, shown)
			}
		})
	}
	members.Wait()
	var tickets, transactions int
	w.Must(w.Pool.QueryRow(w.ctx, `SELECT count(*), count(DISTINCT xmin::text) FROM tickets`).Scan(&tickets, &transactions))
	if tickets != api.MaxGroup || transactions != 1 {
		t.Errorf("%d tickets took %d transactions", tickets, transactions)
	}
}

func TestNeitherARefusalNorALockedPlayerHoldsUpTheRestOfAGroup(t *testing.T) {
	const ticket = `{"playlist":"duel","routes":["direct"],"latencies":{"eu":20}}`
	for _, trouble := range []string{"refused", "locked"} {
		t.Run(trouble, func(t *testing.T) {
			w := newWorld(t)
			p := w.start((*api.API).FillGroups)
			odd := p.player("Odd")
			w.Queue(odd.id, "duel", "eu")
			frozen := sitetest.Must(w.Pool.Begin(w.ctx))
			if trouble == "locked" {
				sitetest.Must(frozen.Exec(w.ctx, `SELECT FROM players FOR UPDATE`))
			}
			var held, others sync.WaitGroup
			held.Go(func() {
				p.send("POST /tickets", ticket, odd.headers()...).expect(http.StatusConflict, "already_queued")
			})
			for i := range api.MaxGroup - 1 {
				member := p.player(fmt.Sprint("Member", i))
				others.Go(func() {
					if shown := read[api.State](p.send("POST /tickets", ticket, member.headers()...)); shown.Phase != api.Queued {
						t.Errorf("a member was shown %+v", shown)
					}
				})
			}
			others.Wait()
			w.Must(frozen.Commit(w.ctx)) // which fails if PostgreSQL has had to end it
			held.Wait()
		})
	}
}

func TestSessionsThatAreReadTogetherEachGetTheirOwnVerdict(t *testing.T) {
	const ticket = `{"playlist":"duel","routes":["direct"],"latencies":{"eu":20}}`
	w := newWorld(t)
	p := w.start((*api.API).FillArrivals)
	banned := p.player("Banned")
	w.ban(moderation.BanOrder{Account: w.account(banned.id)})
	var members sync.WaitGroup
	members.Go(func() {
		p.send("POST /tickets", ticket, "Authorization", "Bearer nobody's").expect(http.StatusUnauthorized, "no_session")
	})
	members.Go(func() { p.send("POST /tickets", ticket, banned.headers()...).expect(http.StatusForbidden, "banned") })
	for i := range api.MaxGroup - 2 {
		member := p.player(fmt.Sprint("Member", i))
		members.Go(func() {
			if shown, own := read[api.State](p.send("POST /tickets", ticket, member.headers()...)), w.State(member.id).Ticket; own == nil || shown.Ticket.ID != own.ID {
				t.Errorf("the holder of %+v was shown %+v", own, shown)
			}
		})
	}
	members.Wait()
	if own := w.State(banned.id).Ticket; own != nil {
		t.Errorf("the banned player has %+v", own)
	}
}
