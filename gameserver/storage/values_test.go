package storage_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"dlmp/gameserver/storage"
)

func (f *fixture) things() namespace {
	return f.open("shop", "CREATE TABLE things (i BIGINT, small INTEGER, f DOUBLE PRECISION, t TEXT, flag BOOLEAN, "+
		"day DATE, moment TIMESTAMP, b "+f.pick("BLOB", "BYTEA")+")")
}

func TestValuesSurviveTheTrip(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.things()
		for column, values := range map[string][]any{
			"i":      {nil, 0, math.MaxInt64, math.MinInt64, 1<<53 + 1},
			"f":      {nil, 0.1, 2.0, -1e300, math.SmallestNonzeroFloat64, math.MaxFloat64, math.Inf(1), math.Inf(-1)},
			"t":      {nil, "", "007", "Zoë 龍 🙂", `'; DROP TABLE things; -- ? $1 \x41`, "2024-01-02T03:04:05.000Z"},
			"b":      {nil, []byte{}, []byte{0, 255, '\\', 'x', 0}},
			"day":    {"2024-01-02"},
			"moment": {"2024-01-02 03:04:05"},
		} {
			for _, value := range values {
				db.do("INSERT INTO things ("+column+") VALUES (?) RETURNING "+column, value).is(value)
				db.do("SELECT " + column + " FROM things").is(value)
				db.do("SELECT ?", value).is(value)
				db.do("DELETE FROM things")
			}
		}
		db.do("SELECT ?", []byte(nil)).is([]byte{})
	})
}

func TestBooleansGoInAsTheyAreAndComeBackAsOneOrZero(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.things()
		db.do("INSERT INTO things (flag, i) VALUES (?, ?), (?, ?) RETURNING flag, i", true, true, 0, false).is(1, 1, 0, 0)
		db.do("SELECT i FROM things WHERE flag = ?", true).is(1)
		db.do("SELECT i FROM things WHERE ? AND NOT flag", true).is(0)
		db.do("SELECT ?, TRUE, 1 > 2", false).is(0, 1, 0)

		db.do("INSERT INTO things (flag, i) VALUES (?, ?)"+strings.Repeat(", (?, ?)", 99), slices.Repeat([]any{true, 7}, 100)...)
		db.do("SELECT COUNT(*) FROM things WHERE flag AND i = 7").is(100)
	})
}

func TestParametersSuitWhereTheyStand(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.things()
		db.do("INSERT INTO things (f, t, i, small) VALUES (?, ?, ?, ?) RETURNING f, t, i, small", 5, 12345, "7", 3.0).is(5.0, "12345", 7, 3)
		for range 2 { // The second time, the types are remembered.
			db.do("SELECT ?, i FROM things WHERE t = ? AND i > ?", 1, 12345, 6.5).is(1, 7)
			db.do("SELECT i, ? FROM things WHERE ? = t AND t IN (?, ?)", 9, 12345, 1, 12345).is(7, 9)
			db.do("SELECT substr(t, ?, ?), ? FROM things", 2, 3, 4).is("234", 4)
			db.do("SELECT ? + ?, ? + 1, ? * 2", 1, 2, 1<<40, 1.25).is(3, 1<<40+1, 2.5)
			db.do("SELECT i FROM things WHERE small = ?", 1<<40).is()
			db.do("SELECT i FROM things LIMIT?OFFSET?", 1, 0).is(7)
			db.do("SELECT COALESCE(?, 5), ? || ?", nil, "a", 1).is(5, "a1")
			for _, filter := range []any{nil, "12345", 12345} {
				db.do("SELECT i FROM things WHERE ? IS NULL OR t = ?", filter, filter).is(7)
			}
		}
		f.says(db.try("SELECT no_such_function(?, ?)", 1, 2), "no_such_function")
	})
}

func TestAStringInAByteaColumnKeepsItsBackslashes(t *testing.T) {
	onPostgres(t).things().do("INSERT INTO things (b) VALUES (?) RETURNING b", `\x41`).is([]byte(`\x41`))
}

func TestSumsOfIntegersStayIntegers(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers)
		db.do("SELECT SUM(n), COUNT(*) FROM numbers").is(nil, 0)
		db.do("INSERT INTO numbers VALUES (1), (2)")
		db.do("SELECT AVG(n) FROM numbers").is(1.5)
		db.do(add, 1<<62)
		db.do("SELECT SUM(n) FROM numbers").is(1<<62 + 3)
		db.do(add, math.MaxInt64)
		f.says(db.try("SELECT SUM(n) FROM numbers"), "overflow")
	})
}

func TestChangedCountsOnlyTheStatementsOwnRows(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers+"; CREATE TABLE notes (n BIGINT REFERENCES numbers ON DELETE CASCADE)")
		for _, c := range []struct {
			sql  string
			want int64
		}{
			{"INSERT INTO numbers VALUES (1), (2), (3) RETURNING n", 3},
			{all, 0},
			{"CREATE INDEX by_n ON notes (n)", 0},
			{"INSERT INTO numbers VALUES (1) ON CONFLICT DO NOTHING", 0},
			{"WITH a(n) AS (SELECT 1), b AS (SELECT 2) insert into notes SELECT n FROM a UNION SELECT 2", 2},
			{"WITH a AS (SELECT 1) SELECT * FROM a", 0},
			{"UPDATE numbers SET n = 4 WHERE n = 3", 1},
			{"DELETE FROM numbers", 3},
		} {
			if got := db.do(c.sql).Changed; got != c.want {
				f.Errorf("%s changed %d, want %d", c.sql, got, c.want)
			}
		}
		db.do("SELECT COUNT(*) FROM notes").is(0)
		if got := db.do(`SELECT n, n AS "Other" FROM numbers`).Columns; !slices.Equal(got, []string{"n", "Other"}) {
			f.Errorf("an empty result has the columns %q", got)
		}
	})
}

func TestQuestionMarksInQuotesAndCommentsAreText(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop")
		db.do("SELECT 'it''s ?; $1 \\', ? AS \"a?\"\"\" /* ? ; ' */, ? -- ? :x '\n; ; -- end", 1, 2).is(`it's ?; $1 \`, 1, 2)
		if f.backend == storage.SQLite {
			db.do("SELECT ? AS [a?'], ? AS `b?;` /* /* */", 1, 2).is(1, 2)
			return
		}
		db.do(`SELECT $$?'$$, $a$ $$ ?; $a$, E'\'?', ?::text AS a$1 /* /* ? */ ? */, (ARRAY[1,2,3])[2:3]`, 1).
			is("?'", " $$ ?; ", "'?", "1", "{2,3}")
	})
}

func TestBadCallsGetClearErrorsAndChangeNothing(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers)
		f.says(db.try(add), "has 1 ? placeholder but got 0 parameters")
		f.says(db.try(add, 1, 2), "has 1 ? placeholder but got 2 parameters")
		for _, name := range []string{"$1", ":name", "?1"} {
			f.says(db.try("INSERT INTO numbers VALUES ("+name+")", 1), name, "write ?")
		}
		f.says(db.try(add, "a\x00b"), "parameter 1", "dlmp.db.bytes")
		f.says(db.try(add, "\xff"), "parameter 1", "dlmp.db.bytes")
		f.says(db.try(add, math.NaN()), "NaN")
		f.says(db.try(add, struct{}{}), "cannot be stored")
		f.says(db.try("INSERT INTO numbers VALUES (1); SELECT 1"), "one statement")
		f.says(db.try("INSERT INTO numbers VALUES (1)\x00, (2)"), "NUL")
		f.says(db.try(" ; -- nothing"), "empty")
		f.says(db.try("SELECT 'open"), "never closed")
		f.says(db.try(`SELECT "nope" FROM numbers`), "nope")
		for _, sql := range []string{"BEGIN", "/**/ commit", "END", "ROLLBACK", "SAVEPOINT a", "RELEASE dlmp", "START TRANSACTION"} {
			f.says(db.try(sql), "dlmp.db.transaction")
		}
		db.do(all).is()
	})
}
