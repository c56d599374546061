//go:build linux

package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestARunWithAWrongOrAMissedMatchGivesNoFigures(t *testing.T) {
	for _, c := range []struct {
		name    string
		players []*player
		want    string
	}{
		{"pairs within the window", []*player{{match: "a", rating: 1500}, {match: "a", rating: 1600}, {rating: 900}, {rating: 1001}}, "<nil>"},
		{"a pair outside it", []*player{{match: "a", rating: 1500}, {match: "a", rating: 1601}}, "match a was proposed"},
		{"a proposal that one player missed", []*player{{match: "a", rating: 1500}, {rating: 1550}}, "match a was proposed"},
		{"two who could have met", []*player{{rating: 1000}, {rating: 2000}, {rating: 900}}, "two rated 900 and 1000"},
	} {
		if got := fmt.Sprint(check(t.Context(), c.players, nil)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
