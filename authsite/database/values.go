package database

import (
	"database/sql"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Time scans a column of milliseconds into t. NULL gives the zero time.
func Time(t *time.Time) sql.Scanner { return timeColumn{t} }

type timeColumn struct{ into *time.Time }

func (c timeColumn) Scan(value any) error {
	var ms sql.NullInt64
	err := ms.Scan(value)
	if *c.into = (time.Time{}); ms.Valid {
		*c.into = time.UnixMilli(ms.Int64)
	}
	return err
}

// Millis is the reverse of [Time].
func Millis(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMilli(), Valid: !t.IsZero()}
}

// Fold returns text as it is stored for searching. The backends do not agree on case outside ASCII.
func Fold(text string) string {
	return norm.NFKC.String(cases.Fold().String(norm.NFKD.String(text)))
}

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Containing returns the argument with which `column LIKE $1 ESCAPE '\'` finds text anywhere in the column.
func Containing(text string) string {
	return "%" + likeEscaper.Replace(text) + "%"
}
