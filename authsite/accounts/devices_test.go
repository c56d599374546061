package accounts_test

import (
	"regexp"
	"slices"
	"testing"
	"time"

	"dlmp/authsite/accounts"
)

func TestADeviceKeepsItsGrantUntilItIsRevoked(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	grant := must(f.RecordDevice(ctx, f.ada(), device(1), false, start))
	f.is(accounts.ErrUnknown)(f.Remembered(ctx, device(1), start))
	again := must(f.RecordDevice(ctx, f.ada(), device(1), true, start))
	f.is(accounts.ErrUnknown)(f.Remembered(ctx, accounts.Source{ServerID: "other", Device: device(1).Device}, start))
	f.is(accounts.ErrUnknown)(f.Remembered(ctx, device(1), start.Add(accounts.RememberFor)))
	remembered := must(f.Remembered(ctx, device(1), start.Add(accounts.RememberFor-time.Second)))

	f.is(nil)(f.RevokeDevice(ctx, f.id, grant, start))
	f.is(accounts.ErrUnknown)(f.Remembered(ctx, device(1), start))
	f.is(accounts.ErrRevokedMeanwhile)(f.RecordDevice(ctx, remembered, device(1), true, start))
	if later := must(f.RecordDevice(ctx, f.ada(), device(1), true, start)); again != grant || later == grant {
		t.Errorf("the grants are %s, %s and, after the revocation, %s", grant, again, later)
	}

	guest := must(f.RegisterGuest(ctx, device(1), "", start))
	must(f.RecordDevice(ctx, guest, device(1), true, start))
	if got := must(f.Remembered(ctx, device(1), start)); got.ID != guest.ID {
		t.Errorf("the device remembers %s", got.Name)
	}
	f.is(nil)(f.Forget(ctx, device(1)))
	f.is(accounts.ErrUnknown)(f.Remembered(ctx, device(1), start))
	if good := f.count("devices WHERE revoked_at IS NULL"); good != 2 {
		t.Errorf("forgetting left %d grants", good)
	}
}

func TestDevicesAndKnownPlacesAreBounded(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	var grants []string
	for n := range byte(accounts.MaxDevices + 2) {
		grants = append(grants, must(f.RecordDevice(ctx, f.ada(), device(n), false, start.Add(time.Duration(n)*time.Second))))
		if n == 30 {
			f.is(nil)(f.RevokeDevice(ctx, f.id, grants[n], start))
		}
	}
	var kept []string
	for _, d := range slices.Backward(must(f.Devices(ctx, f.id, start))) {
		kept = append(kept, d.Grant)
	}
	if !slices.Equal(kept, slices.Concat(grants[1:30], grants[31:])) || f.count("known_places") != 20 {
		t.Errorf("%d devices and %d places are kept, or the wrong ones", len(kept), f.count("known_places"))
	}
}

func TestADeviceHasOneGuestUntilThatGainsACredential(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.is(accounts.ErrNameTaken)(f.RegisterGuest(ctx, device(1), "ADA", start))
	made := race(4, nil, func(int) error { return errorOf(f.RegisterGuest(ctx, device(1), "", start)) })
	guest := must(f.GuestOf(ctx, device(1)))
	if made != 4 || f.count("accounts") != 2 || !guest.Guest || !regexp.MustCompile(`^Guest \d{4}$`).MatchString(guest.Name) {
		t.Errorf("%d calls made %d accounts: %+v", made, f.count("accounts"), guest)
	}
	f.is(accounts.ErrUnknown)(f.GuestOf(ctx, accounts.Source{ServerID: "other", Device: device(1).Device}))

	one, two := accounts.Identity{Provider: accounts.Steam, Subject: "1"}, accounts.Identity{Provider: accounts.Steam, Subject: "2"}
	linked := must(f.LinkIdentity(ctx, guest, one, start))
	if found := must(f.RegisterIdentity(ctx, one, "Another name", start)); linked.Guest || found != linked {
		t.Errorf("linked %+v, and found %+v", linked, found)
	}
	f.is(accounts.ErrUnknown)(f.GuestOf(ctx, device(1)))
	f.is(nil)(f.LinkIdentity(ctx, linked, one, start))
	f.is(accounts.ErrOtherIdentity)(f.LinkIdentity(ctx, linked, two, start))
	f.is(accounts.ErrIdentityTaken)(f.LinkIdentity(ctx, f.ada(), one, start))
}

func TestALabelNamesTheBrowserAndTheSystem(t *testing.T) {
	for agent, want := range map[string]string{
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0": "Edge on Windows",
		"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/140.0.0.0 Mobile Safari/537.36":               "Chrome on Android",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile/15E148 Safari/604.1":            "Safari on iPhone",
		"<script>": "Game client",
	} {
		if got := (accounts.Source{UserAgent: agent}).Label(); got != want {
			t.Errorf("%s: got %q", agent, got)
		}
	}
}
