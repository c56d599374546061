package storage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// FuzzNumberingChangesThePlaceholdersAndNothingElse reads the rewritten SQL again, as PostgreSQL will.
func FuzzNumberingChangesThePlaceholdersAndNothingElse(f *testing.F) {
	for _, seed := range []string{
		`SELECT '?''', "?", E'\'?', $a$?$a$, a[1:2], ?::int /* ? /* ? */ */ LIMIT? -- ?`,
		"WITH t AS (VALUES (?)) INSERT INTO [a?] SELECT `?`, ? FROM t;", "SELECT ?1; (",
	} {
		f.Add(seed, uint8(2))
	}
	f.Fuzz(func(t *testing.T, sql string, parameters uint8) {
		for _, backend := range []Backend{SQLite, Postgres} {
			s, err := parseCall(backend, sql, int(parameters))
			if fault, placed := errors.AsType[placedError](err); placed && fault.offset >= len(sql) {
				t.Fatalf("%v lies at %d, beyond the SQL", fault, fault.offset)
			}
			if err != nil {
				continue
			}
			if !strings.HasPrefix(sql[s.offset:], s.text) || len(s.marks) != int(parameters) || slices.ContainsFunc(s.marks, func(at int) bool { return s.text[at] != '?' }) {
				t.Fatalf("%s: got %+v", backend, s)
			}
			if backend != Postgres {
				continue
			}
			numbered, _ := numberPlaceholders(s)
			before, _ := lex(Postgres, s.text)
			after, err := lex(Postgres, numbered)
			number := 0
			if err != nil || !slices.EqualFunc(before, after, func(a, b token) bool {
				if a.kind == placeholder {
					number++
					return b.text == fmt.Sprint("$", number)
				}
				return a.text == b.text
			}) {
				t.Fatalf("%q became %q, %v", s.text, numbered, err)
			}
		}
	})
}
