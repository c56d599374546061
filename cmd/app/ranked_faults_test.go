package app_test

import (
	"net/http"
	"testing"

	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/api/apiclient"
	"dlmp/authsite/matchmaking/localcluster"
)

func TestEachRoleIsKilledBetweenItsWritesAndAnotherFinishesTheMatch(t *testing.T) {
	t.Parallel()
	r := startRanked(t, rankedSetup{Apart: true, Config: unhurriedConfig})
	ctx, front := patience(t), r.Start("api")
	ada, bo, cy := r.Player("Ada"), r.Player("Bo"), r.Player("Cy")
	// interrupt kills the API in the middle of a request, looks at what is left, and repeats the request to another.
	interrupt := func(spring func(*role), left func(), player *apiclient.Client, path string, body any) (state api.State) {
		t.Helper()
		lost := make(chan error, 1)
		go func() { lost <- player.Do(ctx, http.MethodPost, path, "one-key", body, new(api.State)) }()
		if spring(front); <-lost == nil {
			t.Fatalf("a killed API answered %s", path)
		}
		left()
		front = r.Start("api")
		must(0, player.Do(ctx, http.MethodPost, path, "one-key", body, &state))
		return state
	}

	t.Log("The API dies between storing a ticket and saying so. The repeat gets that ticket.")
	queued := interrupt(r.trap(atCommit, "INSERT ON tickets", "true"), func() { r.wantRows(1, `tickets`) },
		ada, "/tickets", api.TicketRequest{Playlist: "duel", Latencies: nearEurope, Routes: matchmaking.RouteKinds()})
	r.wantRows(1, `tickets WHERE id = $1 AND state = 'waiting'`, queued.Ticket.ID)
	must(bo.Queue(ctx, "duel", nearEurope))

	t.Log("A matcher dies with both tickets claimed and half a proposal written.")
	r.trap(midWay, "INSERT ON participants", "NEW.slot = 1")(r.Start("matcher"))
	r.wantRows(0, `matches`)
	r.wantRows(2, `tickets WHERE state = 'waiting' AND look_at > queued_at`)
	r.execute(`UPDATE tickets SET look_at = queued_at`) // its lease runs out

	t.Log("The next dies between its proposal and telling Redis. A third finds their stale entries, and seats nobody twice.")
	r.trap(atCommit, "INSERT ON matches", "true")(r.Start("matcher"))
	match, third := r.awaitPhase(ada, api.Proposed).Match.ID, r.Start("matcher")
	late := must(cy.Queue(ctx, "duel", nearEurope)).Ticket.ID
	poll(t, "the stale entries to be found out", func() bool { return third.hasCounted("dlmp_matcher_conflicts_total") })
	must(cy.Cancel(ctx, late))
	r.wantRows(2, `participants`)

	t.Log("The API dies between the last acceptance and its job in the outbox. Neither is left without the other.")
	must(ada.Accept(ctx, match))
	interrupt(r.trap(midWay, "UPDATE ON matches", "NEW.state = 'allocating'"), func() {
		r.wantRows(1, `matches JOIN participants ON match_id = id WHERE state = 'proposed' AND answer = ''`)
		r.wantRows(0, `river_job`)
	}, bo, "/matches/"+match+"/accept", nil)
	r.wantRows(1, `river_job WHERE kind = 'allocate'`)

	t.Log("An allocator dies between taking a server and binding it. The next attempt binds that server, and takes no other.")
	taken, killed := make(chan struct{}), make(chan struct{})
	r.awaitReadyServer()
	r.Cluster.Inject(localcluster.Fault{After: func() {
		close(taken)
		select {
		case <-killed:
		case <-ctx.Done():
		}
	}})
	allocator := r.Start("allocator")
	select {
	case <-taken:
	case <-ctx.Done():
	}
	allocator.Kill()
	close(killed)
	server := r.onlyServer()
	r.wantRows(1, `matches WHERE state = 'allocating' AND server_name IS NULL`)
	r.Start("allocator")
	upkeep := r.Start("maintenance")
	r.makeOverdue(match, matchmaking.Allocating, 1)
	r.enterMatch(ada)
	loser := r.enterMatch(bo)
	r.wantRows(1, `matches WHERE server_name = $1 AND server_name = $2`, server, r.onlyServer())

	t.Log("The API dies between storing the result and acknowledging it, and River's leader between the two ratings.")
	r.awaitRows(1, `river_leader`)
	stored, rated := r.trap(atCommit, "UPDATE ON matches", "NEW.state = 'reported'"), r.trap(midWay, "UPDATE ON participants", "NEW.slot = 1 AND NEW.rating_after IS NOT NULL")
	must(0, loser.Command("forfeit"))
	stored(front)
	rated(upkeep)
	r.wantRows(1, `matches WHERE state = 'reported'`)
	r.wantRows(0, `ratings`)
	r.Start("maintenance")
	r.makeOverdue(match, matchmaking.Reported, 2)

	t.Log("The server repeats its result to another API, and leaves. The ratings have moved once.")
	r.Start("api")
	must(0, r.Cluster.Await(ctx, func(servers []localcluster.Server) bool { return len(servers) > 0 && servers[0].Name != server }))
	r.wantRows(1, `matches WHERE state = 'finished'`)
	r.wantRows(2, `ratings WHERE (account_id, wins, losses, round(rating)) IN (($1, 1, 0, 1662), ($2, 0, 1, 1338))`, ada.Session.Account, bo.Session.Account)
	r.wantRows(0, `penalties WHERE account_id <> $1`, bo.Session.Account)
	r.awaitPhase(ada, api.Idle)
}

func TestRedisIsFlushedAndStoppedUnderAllRolesAndNoTicketIsLost(t *testing.T) {
	t.Parallel()
	r := startRanked(t, rankedSetup{Config: unhurriedConfig})
	ctx := patience(t)
	poll(t, "maintenance to have met the new Redis", func() bool { return r.All.hasCounted("dlmp_maintenance_rebuilds_total") })
	// wait leaves a ticket whose player is present only in Redis. It is old enough to be ended for absence, and only a rebuild brings it another look.
	wait := func(name string) string {
		ticket := must(r.Player(name).Queue(ctx, "duel", nearEurope)).Ticket.ID
		r.awaitLook(ticket)
		r.execute(`UPDATE tickets SET queued_at = now() - interval '5 minutes', look_at = now() + interval '1 hour' WHERE id = $1`, ticket)
		return ticket
	}
	// lookForAbsentees runs that chore now, and not in its own time.
	lookForAbsentees := func(outcome string) {
		t.Helper()
		r.execute(`INSERT INTO river_job (kind, args, queue, max_attempts, tags) VALUES ('chore', '{"name": "absence"}', 'chores', 1, ARRAY[$1])`, outcome)
		r.awaitRows(1, `river_job WHERE tags[1] = $1 AND state::text = $1`, outcome)
	}
	const together = `participants a JOIN participants b USING (match_id) WHERE a.ticket_id = $1 AND b.ticket_id = $2`

	first := wait("Ada")
	r.Redis.Flush()
	lookForAbsentees("completed")
	r.awaitRows(1, together, first, must(r.Player("Bo").Queue(ctx, "duel", nearEurope)).Ticket.ID)

	first = wait("Cy")
	r.Redis.Stop()
	second := must(r.Player("Di").Queue(ctx, "duel", nearEurope)).Ticket.ID
	lookForAbsentees("discarded")
	r.wantRows(2, `tickets WHERE state = 'waiting'`)
	r.Redis.Start()
	r.awaitRows(1, together, first, second)
	r.wantRows(4, `tickets WHERE state = 'matched'`)
}

func TestNoCapacityALostReplyAndACrashedServerCostThePlayersNothing(t *testing.T) {
	t.Parallel()
	r := startRanked(t, rankedSetup{Apart: true, Config: unhurriedConfig})
	r.Start("all")
	ctx, players := patience(t), []*apiclient.Client{r.Player("Ada"), r.Player("Bo")}
	queue := func() {
		for _, p := range players {
			must(p.Queue(ctx, "duel", nearEurope))
		}
	}
	accept := func() (match string) {
		for _, p := range players {
			match = r.awaitPhase(p, api.Proposed).Match.ID
			must(p.Accept(ctx, match))
		}
		return match
	}

	t.Log("With no server to be had the match fails, and the same tickets are matched again.")
	r.Cluster.SetNoCapacity(true)
	queue()
	match := accept()
	poll(t, "the allocator to ask", func() bool { return r.Cluster.Requests() > 0 })
	for attempt := range matchmaking.MaxAttempts {
		r.makeOverdue(match, matchmaking.Allocating, attempt+1)
	}
	r.wantRows(1, `matches WHERE state = 'failed'`)
	r.awaitRows(0, `river_job WHERE kind = 'allocate' AND finalized_at IS NULL`)

	t.Log("The next match's reply is lost, and it gets the server that its request took.")
	r.awaitReadyServer()
	r.Cluster.SetNoCapacity(false)
	r.Cluster.Inject(localcluster.Fault{Outcome: localcluster.LostReply})
	match = accept()
	for _, p := range players {
		r.enterMatch(p)
	}
	r.wantRows(2, `tickets`)

	t.Log("That server is killed with both in the game. Nobody is rated or penalised, and both may queue at once.")
	r.Cluster.Crash(r.onlyServer())
	r.makeOverdue(match, matchmaking.Running, must(r.Store.Match(ctx, match)).Attempt)
	r.wantRows(1, `matches WHERE state = 'undelivered'`)
	r.wantRows(0, `penalties`)
	r.wantRows(0, `ratings`)
	queue()
	r.awaitPhase(players[0], api.Proposed)
}
