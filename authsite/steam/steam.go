// Package steam asks Steam whose a session ticket is. It imports nothing of ours.
package steam

// Options is how to reach Steam's Web API for one game. The zero value turns Steam sign-in off.
type Options struct {
	// URL is the origin of the Web API.
	URL string
	// Key is the publisher's Web API key, which is a secret.
	Key   string
	AppID uint32
	// Identity is the string that clients pass to GetAuthTicketForWebApi.
	Identity string
}
