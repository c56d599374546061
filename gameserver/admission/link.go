package admission

import (
	"context"
	"crypto/ed25519"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// The pause before a redial doubles from the first to the last.
const (
	firstRedial = 100 * time.Millisecond
	lastRedial  = 10 * time.Second
)

// ErrLinkDown is why nobody new gets in while the site is out of reach. It can be shown to a player.
var ErrLinkDown = errors.New("the server cannot reach its login site; try again in a moment")

// Handler does what an admin asks. It returns words for a person, and data that encodes as JSON or is nil.
type Handler func(context.Context, token.Command) (output string, data any, err error)

type attachmentKey struct{}

// Attachment returns the [link.Command.Attachment] of the request for which a [Handler] was given ctx.
func Attachment(ctx context.Context) []byte {
	data, _ := ctx.Value(attachmentKey{}).([]byte)
	return data
}

// LinkOptions configures a [Link].
type LinkOptions struct {
	// SiteURL is where the site is dialled. It need not be the site's public URL.
	SiteURL string
	// HTTPClient dials the site. Nil means http.DefaultClient.
	HTTPClient *http.Client
	// Key is the game server's identity.
	Key ed25519.PrivateKey
	// EnrolmentToken is sent only if the site does not know the key.
	EnrolmentToken string
	// Name is shown on the login form and to admins.
	Name string
	// Origins are the pages that may frame the login form.
	Origins []string
	// Log may be nil.
	Log *slog.Logger
	// Execute runs an admin's command, whose token has been verified. Calls come one at a time, in the
	// order sent. It must return soon after its context ends. Its output or error is shown to the admin.
	Execute Handler
	// Answer is Execute for queries. Calls may overlap.
	Answer Handler
	// Receive gets every other message that the link does not use itself, in order. It may be nil.
	Receive func(context.Context, link.Message)
}

// Link is a game server's connection to its site. Any goroutine may call its methods, and only Run blocks.
type Link struct {
	options  LinkOptions
	verifier *token.Verifier
	firstUp  chan struct{}
	markUp   func()
	changed  chan struct{} // holds a value when the roster waits to be sent
	clock    link.SiteClock

	mu        sync.Mutex
	up        bool
	loginURL  string
	rankedURL string
	roster    link.Roster
}

// NewLink returns a link that is down until [Link.Run] brings it up.
func NewLink(options LinkOptions) *Link {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	public, _ := options.Key.Public().(ed25519.PublicKey)
	firstUp := make(chan struct{})
	return &Link{
		options:  options,
		verifier: token.NewVerifier(token.ServerID(public)),
		firstUp:  firstUp,
		markUp:   sync.OnceFunc(func() { close(firstUp) }),
		changed:  make(chan struct{}, 1),
	}
}

// Run keeps the link up until ctx ends, redialling with back-off. Call it once.
func (l *Link) Run(ctx context.Context) {
	pause, reported := firstRedial, ""
	for {
		started := time.Now()
		wasUp, err := l.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		// A site that stays away for hours is worth one line, not one for each attempt.
		if wasUp || err.Error() != reported {
			reported = err.Error()
			l.options.Log.Warn("the link to the site is down; nobody new can log in until it returns",
				"site", l.options.SiteURL, "error", err)
		}
		// A link that drops at once keeps backing off: two servers may be sharing one key.
		if wasUp && time.Since(started) > lastRedial {
			pause = firstRedial
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause/2 + rand.N(pause/2)):
		}
		pause = min(2*pause, lastRedial)
	}
}

// Up returns a channel that is closed the first time the link is up.
func (l *Link) Up() <-chan struct{} {
	return l.firstUp
}

// LoginURL returns the address of the site's login form as last heard, and whether the link is up.
func (l *Link) LoginURL() (url string, up bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.loginURL, l.up
}

// VerifyLogin accepts a login token once, judging expiry by the site's time.
// Its errors, [ErrLinkDown] and those of package token, can be shown to a player.
func (l *Link) VerifyLogin(raw, nonce string, device ed25519.PublicKey) (token.Login, error) {
	if _, up := l.LoginURL(); !up {
		return token.Login{}, ErrLinkDown
	}
	return l.verifier.VerifyLogin(raw, nonce, device, l.clock.Now())
}

// Publish replaces the roster that the site shows. One that was not sent yet is dropped,
// and the latest is sent again on every new connection. The caller must not change it afterwards.
func (l *Link) Publish(roster link.Roster) {
	l.mu.Lock()
	l.roster = roster
	l.mu.Unlock()
	l.rosterChanged()
}

func (l *Link) rosterChanged() {
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

func (l *Link) latestRoster() *link.Roster {
	l.mu.Lock()
	defer l.mu.Unlock()
	roster := l.roster
	return &roster
}

// SiteTime returns the site's time as last measured, which runs on while the link is down. Before the first link it is this machine's.
func (l *Link) SiteTime() time.Time { return l.clock.Now() }

func (l *Link) welcome(w *link.Welcome) {
	l.verifier.SetKeys(w.Issuer, w.Keys)
	l.clock.Set(w.Time)
	l.mu.Lock()
	l.up, l.loginURL, l.rankedURL = true, w.LoginURL, w.RankedURL
	l.mu.Unlock()
	l.markUp()
}

func (l *Link) setDown() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.up = false
}
