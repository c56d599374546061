package auditlog_test

import (
	"database/sql"
	"encoding/csv"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

var day = time.Date(2026, 3, 1, 23, 59, 0, 0, time.UTC)

func record(s *sitetest.Site, at time.Time, acts ...audit.Act) {
	sitetest.Must(0, database.Transact(s.T.Context(), s.DB(), func(tx *sql.Tx) error {
		for _, act := range acts {
			sitetest.Must(0, audit.Record(s.T.Context(), tx, audit.Actor{ID: "id", Name: "Zoë", Address: "192.0.2.9"}, act, at))
		}
		return nil
	}))
}

func export(c sitetest.Client, search ...string) [][]string {
	text := c.Act("/admin/audit/export", search...).Text
	return sitetest.Must(csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).ReadAll())
}

func TestTheLogIsSearchedByWordsActionAndDay(t *testing.T) {
	s := sitetest.New(t)
	owner := s.Owner()
	record(s, day, audit.Act{Action: "ban", TargetName: "Дмитрий", Detail: "100% speed_hack " + sitetest.Markup})
	record(s, day.Add(time.Minute), audit.Act{Action: "kick", TargetName: "Straße", Detail: "1000 speed-hacks"})
	for query, want := range map[string][2]bool{
		"": {true, true}, "q=ZOË": {true, true}, "q=дМИТРИЙ+speed": {true, false}, "q=STRASSE": {false, true}, "q=100%25": {true, false},
		"q=speed_": {true, false}, "q='+OR+1=1": {}, `q=\`: {}, "q=192.0.2.9": {}, "action=kick": {false, true},
		"to=2026-03-01": {true, false}, "from=2026-03-02": {false, true},
	} {
		page := owner.Get("/admin/audit?" + sitetest.Must(url.ParseQuery(query)).Encode()).Expect(http.StatusOK).Text
		if got := [2]bool{strings.Contains(page, ">Дмитрий<"), strings.Contains(page, ">Straße<")}; got != want {
			t.Errorf("%s found %v", query, got)
		}
	}
	owner.Get("/admin/audit?from=yesterday").Expect(http.StatusBadRequest, "2026-12-31")
}

func TestPagesAndTheExportHoldEveryEntryOnce(t *testing.T) {
	s := sitetest.New(t)
	owner, acts := s.Owner(), make([]audit.Act, 1120)
	for i := range acts {
		acts[i] = audit.Act{Action: []string{"kick", "ban"}[min(i%10, 1)], Detail: fmt.Sprint("entry-", i)}
	}
	record(s, day, acts...)

	var seen []string
	for next := "/admin/audit?action=kick"; next != ""; {
		page := owner.Get(next).Expect(http.StatusOK).Text
		seen, next = append(seen, regexp.MustCompile(`entry-\d+`).FindAllString(page, -1)...), ""
		if link := regexp.MustCompile(`rel="next" href="([^"]+)"`).FindStringSubmatch(page); link != nil {
			next = html.UnescapeString(link[1])
		}
	}
	if len(seen) != 112 || seen[0] != "entry-1110" || len(slices.Compact(seen)) != 112 {
		t.Errorf("the pages held %q", seen)
	}
	if rows := export(owner, "action", "ban"); len(rows) != 1+1008 || rows[1008][10] != "entry-1" {
		t.Errorf("the export has %d rows", len(rows))
	}
	if all := s.Audited(); all[len(all)-1] != "Owner|audit.export||action=ban|done" {
		t.Errorf("the last entry is %q", all[len(all)-1])
	}
}

func TestInTheExportTextStaysText(t *testing.T) {
	s := sitetest.New(t)
	cases := [][2]string{
		{"=1+1", "'=1+1"}, {"+x", "'+x"}, {"-x", "'-x"}, {"@SUM(A1)", "'@SUM(A1)"}, {" \t=x", "' \t=x"}, {"＝1", "'＝1"},
		{"a;=1+1", "a;'=1+1"}, {"a\n\"=x", "a\n'\"=x"}, {"007", "'007"}, {"1e5", "'1e5"},
		{`said "no", twice`, `said "no", twice`}, {"a=b 李明", "a=b 李明"},
	}
	for _, c := range slices.Backward(cases) {
		record(s, day, audit.Act{Action: "kick", TargetName: c[0], Detail: c[0]})
	}
	rows := export(s.Owner(), "action", "kick")
	for i, c := range cases {
		if row := rows[i+1]; row[9] != c[1] || row[10] != c[1] || row[4] != "192.0.2.9" || row[1] != "2026-03-01T23:59:00Z" {
			t.Errorf("%q became %q", c[0], row)
		}
	}
	auditor := s.Staff("Auditor", link.AuditView)
	auditor.Get("/admin/audit").Expect(http.StatusOK).Without("192.0.2.9")
	auditor.Act("/admin/audit/export").Expect(http.StatusOK, "Zoë").Without("192.0.2.9")
}
