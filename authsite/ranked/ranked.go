// Package ranked is the site's pages of ranked play: the queue, the leaderboards and the matches that are over.
// The queue itself is web/ranked, which talks to the matchmaking API. Of ours it imports pages, accounts, matchmaking and ladder.
package ranked
