package admission

// RankedSite is a [Site] that may have ranked play. Any other has none.
type RankedSite interface {
	// RankedURL is the page that shows the site's queue inside a game, or "". It may not wait.
	RankedURL() string
}

// RankedURL returns the site's, or "" if it has no ranked play.
func (g *Gate) RankedURL() string {
	if site, is := g.site.(RankedSite); is {
		return site.RankedURL()
	}
	return ""
}

// RankedURL returns the site's as last heard.
func (l *Link) RankedURL() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.rankedURL
}
