package sitetest

import (
	"testing"

	"dlmp/authsite"
	"dlmp/authsite/database"
	"dlmp/authsite/matchmaking/matchtest"
)

// NewRanked starts a site with ranked play, always on PostgreSQL, and returns it with its matchmaking store.
func NewRanked(t *testing.T, apiURL string) (*Site, *matchtest.Fixture) {
	f := matchtest.New(t)
	return New(t, func(o *authsite.Options) {
		o.Database, o.Ranked = database.Source{PostgresURL: f.URL}, &authsite.Ranked{Store: f.Store, APIURL: apiURL}
	}), f
}
