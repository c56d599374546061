package api_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/sitetest"
)

func TestAPartyIsOneTransactionAndOutlivesTheClientOfItsFirstMember(t *testing.T) {
	w := newWorld(t)
	p := w.start((*api.API).FillParties)
	const ticket = `{"playlist":"duel","routes":["direct"],"latencies":{"eu":20}}`

	first := p.player("First")
	ctx, hangUp := context.WithCancel(w.ctx)
	request := sitetest.Must(http.NewRequestWithContext(ctx, http.MethodPost, p.origin+api.Prefix+"/tickets", strings.NewReader(ticket)))
	request.Header.Set("Authorization", "Bearer "+first.Session.Token)
	var members sync.WaitGroup
	members.Go(func() {
		if response, err := w.http.Do(request); err == nil {
			t.Error("the first member was answered before the party was full:", response.Status, response.Body.Close())
		}
	})
	w.eventually("the first member waits", func() bool { return p.Boarding() == 1 })
	hangUp()
	members.Wait()

	for i := range api.MaxParty - 1 {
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
	if tickets != api.MaxParty || transactions != 1 {
		t.Errorf("%d tickets took %d transactions", tickets, transactions)
	}
}
