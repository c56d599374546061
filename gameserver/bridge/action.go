package bridge

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// maxUnanswered is how many of one view's actions may be with their handlers at once.
const maxUnanswered = 16

// Submission is an action that has passed every check. It must be answered once.
type Submission struct {
	Player world.PlayerID // 0 from an admin's page
	View   *View
	Action string
	Form   map[string]any

	// ID is the same when the same account sends the same submission again, and cannot be made to equal any other.
	ID string

	open     *Open
	clientID string
}

// Submit checks an action. When it returns nil, the client has been told why.
// The account, or whatever else sets this player apart, goes into the submission's id.
func (v *Viewer) Submit(m *protocol.ViewAction, account string, now time.Duration) *Submission {
	refuse := func(problems []protocol.FieldError) *Submission {
		v.out.Send(&protocol.ViewResult{View: m.View, ID: m.ID, Errors: problems})
		return nil
	}
	o := v.ByID(m.View)
	if o == nil {
		return refuse(Refusal("This view is closed."))
	}
	action, declared := o.view.Actions[m.Name]
	switch {
	case !declared:
		return refuse(Refusal(fmt.Sprintf("This view has no action %q.", m.Name)))
	case m.ID == "":
		return refuse(Refusal("The action has no id."))
	case o.view.MaxFields > 0 && len(m.Fields) > o.view.MaxFields:
		return refuse(Refusal(fmt.Sprintf("That is too much to send: the limit is %d KiB. Shorten it and try again.", o.view.MaxFields>>10)))
	case slices.Contains(o.unanswered, m.ID):
		return nil // the answer to the first try will do for both
	case len(o.unanswered) >= maxUnanswered || !v.allow(actionKey{o.view.Resource, o.view.Name, m.Name}, action.Rate, now):
		return refuse(Refusal("That was too fast. Wait a moment and try again."))
	}
	form, problems := action.Schema.Check(m.Fields)
	if problems != nil {
		return refuse(problems)
	}
	o.unanswered = append(o.unanswered, m.ID)
	id := v.bridge.identify(form, account, o.view.Resource, o.view.Name, m.Name, m.ID)
	return &Submission{Player: v.player, View: o.view, Action: m.Name, Form: form, ID: id, open: o, clientID: m.ID}
}

func (b *Bridge) identify(form map[string]any, names ...string) string {
	b.scratch, _ = appendValue(b.scratch[:0], form) // a checked form holds no other type
	for _, name := range names {
		b.scratch = appendText(b.scratch, name)
	}
	sum := sha256.Sum256(b.scratch)
	return hex.EncodeToString(sum[:16])
}

func (v *Viewer) allow(key actionKey, perSecond float64, now time.Duration) bool {
	limiter := v.rates[key]
	if limiter == nil || limiter.Limit() != rate.Limit(perSecond) {
		limiter = rate.NewLimiter(rate.Limit(perSecond), int(math.Ceil(perSecond)))
		if v.rates == nil {
			v.rates = Rates{}
		}
		v.rates[key] = limiter
	}
	return limiter.AllowN(time.Unix(0, int64(now)), 1)
}

// Open returns the opening that the action came from, which may have closed since.
func (s *Submission) Open() *Open { return s.open }

// Answer tells the view how its action went, after any state that the handler changed.
func (s *Submission) Answer(problems []protocol.FieldError) {
	o := s.open
	o.unanswered = slices.DeleteFunc(o.unanswered, func(id string) bool { return id == s.clientID })
	result := &protocol.ViewResult{View: o.id, ID: s.clientID, Errors: problems}
	if !o.closed && (o.stale || o.rendering) && len(o.results) < maxUnanswered {
		o.results = append(o.results, result)
	} else {
		o.viewer.out.Send(result)
	}
}
