package client

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
)

// Assignments gives the player's ranked match when it is ready, and again each time that they press "Rejoin".
// Hand it to [Join] at once, with this session's transport: the match has a route for that.
// One waits to be read, and a newer takes its place.
func (p *HostPage) Assignments() <-chan Assignment { return p.assignments }

// ShowRanked has the page show the site's ranked queue, which has the result of the last match.
// If the server has not offered one yet, as it does after admission, that happens once it has.
func (p *HostPage) ShowRanked() {
	p.change(func(o *overlay) {
		if o.wantsQueue = true; o.ranked != nil {
			o.push(o.ranked)
		}
	})
}

// describeRanked signs the visit, if the queue is on the trusted site.
func (p *HostPage) describeRanked(m *protocol.Ranked) (fields, error) {
	c, encode := p.client, base64.RawURLEncoding.EncodeToString
	site, err := url.Parse(m.URL)
	if err != nil {
		return nil, err
	}
	if originOf(site) != originOf(c.site) {
		return nil, fmt.Errorf("the server says that the ranked queue is at %s://%s; set Options.Site to trust that", site.Scheme, site.Host)
	}
	audience := c.ServerKey()
	return fields{
		"type": "Ranked", "url": m.URL, "visit": m.Visit, "action": m.Action, "open": m.Open, "revision": Revision, "routes": c.carrier.Routes(),
		"audience": audience, "device": encode(c.device[ed25519.SeedSize:]),
		"signature": encode(ed25519.Sign(c.device, token.RankedStatement(audience, m.Visit))),
	}, nil
}

func (p *HostPage) takeAssignment() (fields, func() error) {
	var a Assignment
	want := fields{"server_key": &a.ServerKey, "route": &a.Route, "token": &a.Token}
	return want, func() error {
		if a.ServerKey == "" || a.Token == "" || a.Route == (Route{}) {
			return errors.New("the host page's Assignment lacks a key, a token or a route")
		}
		p.change(func(*overlay) { // under the lock, so that the send cannot wait
			select {
			case <-p.assignments:
			default:
			}
			p.assignments <- a
		})
		return nil
	}
}
