package client

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
)

var errWouldSend = errors.New("this would go to the server")

// loosePage returns the page of a client with no connection.
func loosePage(origin string) *HostPage {
	base, _ := url.Parse(origin)
	c := &Client{base: base, site: base, err: errWouldSend, serverKey: make([]byte, 32), device: ed25519.NewKeyFromSeed(make([]byte, 32))}
	return c.HostPage()
}

func (p *HostPage) hear(members string) error {
	return p.Handle(fmt.Appendf(nil, `{"secret": %q, %s}`, p.secret, members))
}

// due returns up to limit messages that wait for the page.
func due(t *testing.T, p *HostPage, limit int) (messages []map[string]any, err error) {
	t.Helper()
	now, cancel := context.WithCancel(t.Context())
	cancel()
	for range limit {
		data, err := p.Next(now)
		if errors.Is(err, context.Canceled) {
			break
		} else if err != nil {
			return messages, err
		}
		var m map[string]any
		if err := json.Unmarshal(data, &m); err != nil {
			t.Fatal(err)
		}
		messages = append(messages, m)
	}
	return messages, nil
}

func TestALateSlowOrReloadedPageEndsUpShowingThePresentState(t *testing.T) {
	for seed := range uint64(12) {
		random, p := rand.New(rand.NewPCG(seed, 0)), loosePage("https://game.example")
		o := &p.client.hidden.overlay
		want, shown := map[uint32]string{}, map[uint32]string{}
		var newest uint32
		var said, lastLine int
		read := func(limit int) {
			messages, err := due(t, p, limit)
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range messages {
				number, _ := m["view"].(float64)
				switch view := uint32(number); m["type"] {
				case "Reset":
					clear(shown)
				case "ViewOpen":
					shown[view] = ""
				case "ViewState":
					shown[view] = fmt.Sprint(m["content"])
				case "ViewClose":
					delete(shown, view)
				case "Notice":
					line, _ := strconv.Atoi(fmt.Sprint(m["text"]))
					if line <= lastLine {
						t.Fatalf("seed %d: line %d came after %d", seed, line, lastLine)
					}
					lastLine = line
				}
			}
		}
		for step := range 4000 {
			open := slices.Sorted(maps.Keys(want))
			switch roll := random.IntN(100); {
			case step == 500 || roll == 0 && seed%3 == 0:
				_ = p.hear(`"type": "Ready", "version": 1`)
			case roll < 10 && (seed%2 == 0 || step < 600): // the others stop reading, and overflow
				read(random.IntN(20))
			case roll < 20 && len(open) < 8 || len(open) == 0:
				newest++
				want[newest] = ""
				o.observe(&protocol.ViewOpen{View: newest})
			case roll < 30:
				view := open[random.IntN(len(open))]
				delete(want, view)
				o.observe(&protocol.ViewClose{View: view})
			case roll < 60:
				view := open[random.IntN(len(open))]
				want[view] = strconv.Itoa(step)
				o.observe(&protocol.ViewState{View: view, Content: want[view]})
			default:
				said++
				o.observe(&protocol.Notice{Text: strconv.Itoa(said)})
			}
			if len(o.queue) > maxPageQueue || len(o.unshown) > maxUnshownLines {
				t.Fatalf("seed %d: %d messages and %d lines wait", seed, len(o.queue), len(o.unshown))
			}
		}
		if read(2 * maxPageQueue); !maps.Equal(shown, want) || lastLine != said {
			t.Errorf("seed %d: the page shows %v and line %d, want %v and line %d", seed, shown, lastLine, want, said)
		}
	}
}

func TestOnlyAConnectedPageAndOnlyForTheTrustedSiteIsHandedASignature(t *testing.T) {
	for site, trusted := range map[string]bool{"https://game.example": true, "https://other.example": false, "http://game.example": false} {
		p := loosePage("https://Game.Example:443")
		p.client.hidden.overlay.observe(&protocol.LoginRequest{URL: site + "/login/game", Nonce: "n"})
		if early, _ := due(t, p, 9); len(early) > 0 || p.URL() != "https://game.example/host" {
			t.Errorf("%s was told %v before it was ready", p.URL(), early)
		}
		_ = p.hear(`"type": "Ready", "version": 1`)
		messages, err := due(t, p, 9)
		if signed := strings.Contains(fmt.Sprint(messages), "signature"); signed != trusted || (err == nil) != trusted {
			t.Errorf("%s: got %v, %v", site, messages, err)
		}
	}
}

func TestAWarningOutlastsAReloadOfThePageUntilItIsAcknowledged(t *testing.T) {
	p := loosePage("https://game.example")
	p.client.hidden.overlay.observe(&protocol.Admitted{Player: 1})
	p.client.apply(&protocol.Warning{ID: 4, Text: "Behave."})
	for _, want := range []bool{true, false} {
		_ = p.hear(`"type": "Ready", "version": 1`)
		if messages, _ := due(t, p, 9); strings.Contains(fmt.Sprint(messages), "id:4 text:Behave. type:Warning") != want {
			t.Errorf("the page was told %v", messages)
		}
		_ = p.hear(`"type": "Acknowledge", "id": 4`)
	}
}

func TestTheDocumentedLoginRequestIsWhatTheClientSigns(t *testing.T) {
	c := loosePage("https://game.example").client
	c.device = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, 32))
	c.serverKey = ed25519.PublicKey(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{2}, 32))[32:])
	asked := &protocol.LoginRequest{URL: "https://game.example/login/game", Nonce: "7XK2M4QZ5RBDW3HNC6TVAYEJLP"}
	signed, err := siteSession{c, asked}.sign()
	page, readErr := os.ReadFile("../../docs/login.md")
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	wanted := []string{hex.EncodeToString(token.DeviceStatement(signed["audience"], asked.Nonce))}
	for name, value := range signed {
		wanted = append(wanted, name+"="+value)
	}
	for _, want := range wanted {
		if !strings.Contains(strings.Join(strings.Fields(string(page)), ""), want) {
			t.Errorf("docs/login.md lacks %s", want)
		}
	}
}

var pageMessages = map[string]string{
	`"type": "Login", "token": "a.b.c"`:                                        errWouldSend.Error(),
	`"type": "ViewAction", "view": 1, "id": "", "name": "buy", "fields": "{}"`: errWouldSend.Error(),
	`"type": "Chat", "text": "hi"`:                                             "log in before sending Chat",
	`"type": "Acknowledge", "id": 1`:                                           "log in before",
	`"type": "Error", "code": "invalid", "message": "Why."`:                    "reports (invalid): Why.",
	`"type": "Ready", "version": 2`:                                            "speaks version 2",
	`"type": "Focus", "holder": "menu", "view": ""`:                            `unknown holder "menu"`,
	`"type": "Shoot"`:                                                          `unknown type "Shoot"`,
	`"view": 1`:                                                                `lacks a valid "type"`,
	`"type": "ViewDismiss", "View": 1`:                                         `lacks a valid "view"`,
	`"type": "ViewDismiss", "view": null`:                                      `lacks a valid "view"`,
	`"type": "ViewDismiss", "view": -1`:                                        `lacks a valid "view"`,
	`"type": "ViewDismiss", "view": 1, "more": 1`:                              `unknown field "more"`,
	`"type": "ViewDismiss", "view": 1, "secret": "another"`:                    ErrNotFromPage.Error(),
	`"type": "ViewDismiss", "view": 1} {`:                                      ErrNotFromPage.Error(),
}

func TestAFaultyMessageFromThePageIsNamedAndGoesNowhere(t *testing.T) {
	p := loosePage("https://game.example")
	for members, want := range pageMessages {
		if err := p.hear(members); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", members, err, want)
		}
	}
	if err := p.hear(`"type": "Login", "token": "` + strings.Repeat("a", maxFromPage) + `"`); !errors.Is(err, ErrNotFromPage) {
		t.Errorf("an oversize message got %v", err)
	}
}

func FuzzHostPageHandle(f *testing.F) {
	for members := range pageMessages {
		f.Add(members)
	}
	f.Fuzz(func(t *testing.T, members string) {
		p := loosePage("https://game.example")
		if err := p.Handle([]byte("{" + members + "}")); !errors.Is(err, ErrNotFromPage) {
			t.Errorf("without the secret, got %v", err)
		}
		_ = p.hear(members)
		if holder, _ := p.Focus(); p.setFocus(holder, "") != nil {
			t.Errorf("the focus is with %q", holder)
		}
	})
}
