package protocol

// Ranked tells an admitted player's client where the site's ranked queue is, and may ask it to show that.
type Ranked struct {
	URL string
	// Visit names this stay on this server. The device signs it, so that the signature is worthless once the player has left.
	Visit string
	// Action is the action whose key shows the queue, or empty.
	Action string
	Open   bool
}

func (m *Ranked) code(c *coder) {
	c.text(&m.URL, MaxURL)
	c.text(&m.Visit, MaxName)
	c.text(&m.Action, MaxName)
	c.flag(&m.Open)
}
