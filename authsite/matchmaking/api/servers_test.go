package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/audit"
	"dlmp/authsite/keyring"
	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/moderation"
	"dlmp/authsite/sitetest"
)

func TestOnlyTheBoundServerIsHeardAndItsPulsesEjectTheBannedAndTheDeleted(t *testing.T) {
	w := newWorld(t)
	p, ada, bo := w.start(), w.Account("Ada"), w.Account("Bo")
	other := w.Advance(w.Duel(w.Account("Cy"), w.Account("Di"), "relayed"), matchmaking.Starting)
	m := w.Advance(w.Duel(ada, bo, "eu"), matchmaking.Allocating)
	p.call(w.Keys[other.ID], link.CallManifest, m.ID, "{}").expect(http.StatusConflict, "not_bound")
	m = w.Advance(m, matchmaking.Starting)
	key := w.Keys[m.ID]
	for call, body := range map[link.MatchCall]any{link.CallManifest: "{}", link.CallRegistration: matchtest.Route, link.CallHeartbeat: "{}", link.CallResult: matchtest.Win(m, 1)} {
		p.call(w.Keys[other.ID], call, m.ID, body).expect(http.StatusForbidden, "wrong_server")
		p.call(key, call, "nothing", body).expect(http.StatusNotFound, "unknown_match")
		p.call(key, call, m.ID, `{"winner":1,"roster":[]}`).expect(http.StatusBadRequest, "unknown_field")
		for _, signature := range []string{link.SignMatchCall(key, call.Path(other.ID), []byte("{}")), link.SignMatchCall(key, call.Path(m.ID), nil)} {
			p.send("POST /matches/"+m.ID+"/"+string(call), "{}", link.ServerHeader, m.ServerKey, link.SignatureHeader, signature).expect(http.StatusUnauthorized, "bad_signature")
		}
	}
	p.call(w.Keys[other.ID], link.CallRegistration, other.ID, matchtest.Route).expect(http.StatusBadRequest, "no_relay")
	p.call(key, link.CallRegistration, m.ID, matchtest.Route).expect(http.StatusOK, "")

	w.ban(moderation.BanOrder{Account: w.account(ada), EndsAt: w.Now.Add(time.Minute)})
	w.exec(`DELETE FROM dlmp_site.accounts WHERE id = $1`, bo)
	pulse := func() link.Pulse { return read[link.Pulse](p.call(key, link.CallHeartbeat, m.ID, "{}")) }
	if e := pulse().Ejections; len(e) != 2 || e[0].Slot != 1 || !strings.Contains(e[0].Reason, "cheating") || e[1].Slot != 2 || !strings.Contains(e[1].Reason, "deleted") {
		t.Errorf("ejections: %+v", e)
	}
	if w.pass(time.Minute); len(pulse().Ejections) != 1 {
		t.Error("a ban that has been served still ejects")
	}

	sitetest.Must(keyring.Rotate(w.ctx, w.Site, audit.Shell, w.Now))
	w.eventually("a pulse has the site's next key", func() bool {
		w.pass(time.Second)
		return len(pulse().Keys) == 2
	})

	p.call(key, link.CallResult, m.ID, `{"slots":[{"slot":1,"score":0},{"slot":2,"score":0}]}`).expect(http.StatusBadRequest, "malformed") // and no draw
	p.call(key, link.CallResult, m.ID, link.MatchResult{Winner: 1}).expect(http.StatusBadRequest, "bad_result")
	for range 2 {
		p.call(key, link.CallResult, m.ID, matchtest.Win(m, 1)).expect(http.StatusOK, "")
	}
	p.call(key, link.CallResult, m.ID, matchtest.Win(m, 2)).expect(http.StatusConflict, "conflicting_result")
}
