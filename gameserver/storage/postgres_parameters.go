package storage

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxRememberedTypes bounds a session's memory of parameter types. When it is full, it is emptied.
	maxRememberedTypes = 256
	// maxGuesses is how often one parameter at a time is given up on, before all numbers are.
	maxGuesses = 16
)

// span is where a placeholder stands in rewritten SQL, with the spaces around it.
type span struct{ start, end int }

// numberPlaceholders rewrites each ? as $1, $2 and so on, between spaces, since LIMIT$1 would be a name.
func numberPlaceholders(s statement) (string, []span) {
	var sql strings.Builder
	places := make([]span, len(s.marks))
	from := 0
	for i, mark := range s.marks {
		sql.WriteString(s.text[from:mark])
		places[i].start = sql.Len()
		fmt.Fprintf(&sql, " $%d ", i+1)
		places[i].end = sql.Len()
		from = mark + 1
	}
	sql.WriteString(s.text[from:])
	return sql.String(), places
}

// parameterTypes finds types under which PostgreSQL takes these values as SQLite would.
//
// Neither simple rule works. Left to infer, it makes "SELECT ?" text and "? + 1" a 32-bit integer.
// Told that every whole number is a bigint, it refuses "name = ?", "substr(name, ?)" and a boolean column.
// So a value starts with its own type, and is left to inference where the parser objects. Nothing runs meanwhile.
func (s *postgresSession) parameterTypes(ctx context.Context, sql string, places []span, args []any) ([]uint32, error) {
	if len(args) == 0 {
		return nil, nil
	}
	types := make([]uint32, len(args))
	for i, arg := range args {
		types[i] = ownType(arg)
	}
	key := fmt.Sprint(types) + sql
	if known, ok := s.types[key]; ok {
		return known, nil
	}
	g := guess{sql: sql, places: places, own: slices.Clone(types), types: types, settled: make([]bool, len(args))}
	var first error
	for {
		description, err := s.conn.Prepare(ctx, "", sql, g.types)
		if err == nil {
			if len(s.types) == maxRememberedTypes {
				clear(s.types)
			}
			s.types[key] = description.ParamOIDs
			return description.ParamOIDs, nil
		}
		err = postgresError(s.conn, err)
		refused, ok := errors.AsType[refusal](err)
		if !ok || !slices.Contains(typeErrors, refused.Code) {
			return nil, err
		}
		if first == nil {
			first = err
		}
		if !g.revise(refused) {
			return nil, first
		}
		if err := s.move(ctx, undo); err != nil {
			return nil, err
		}
	}
}

const indeterminateType = "42P18"

// typeErrors are the codes for no such operator or function, several such, a mismatch, no such cast, and no type.
var typeErrors = []string{"42883", "42725", "42804", "42846", indeterminateType}

var parameterNumber = regexp.MustCompile(`\$(\d+)`)

// guess is a search for parameter types. Each parameter changes at most twice, so it ends.
type guess struct {
	sql     string
	places  []span
	own     []uint32
	types   []uint32
	settled []bool
	tries   int
}

// revise reports whether there is something else to try after this refusal.
func (g *guess) revise(r refusal) bool {
	if r.Code == indeterminateType {
		return g.settle(r.Message)
	}
	var candidates []int
	for i, oid := range g.types {
		if isNumber(oid) && !g.settled[i] {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 {
		return false
	}
	if g.tries++; g.tries <= maxGuesses {
		candidates = []int{g.nearest(candidates, byteOffset(g.sql, r.Position))}
	}
	for _, i := range candidates {
		g.types[i] = inferred
	}
	return true
}

// settle gives a type to the parameter that the message names, as in "? IS NULL", where none can be inferred.
func (g *guess) settle(message string) bool {
	match := parameterNumber.FindStringSubmatch(message)
	if match == nil {
		return false
	}
	number, _ := strconv.Atoi(match[1])
	i := number - 1
	if i < 0 || i >= len(g.types) || g.settled[i] {
		return false
	}
	g.types[i], g.settled[i] = g.own[i], true
	if g.own[i] == inferred {
		g.types[i] = textType
	}
	return true
}

// nearest picks the parameter that an error at this offset is likely about. An error points
// at the parameter, at the operator beside it, or at the name of the function that takes it.
func (g *guess) nearest(candidates []int, offset int) int {
	for _, i := range candidates {
		if end := g.places[i].end; end > offset || strings.TrimSpace(g.sql[end:offset]) == "" {
			return i
		}
	}
	return candidates[len(candidates)-1]
}
