package storage

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// Result is what a statement gave.
type Result struct {
	Columns []string
	// Rows hold nil, int64, float64, string and []byte. A boolean is the int64 1 or 0, as SQLite has no other form.
	Rows [][]any
	// Changed counts the rows that the statement itself inserted, updated or deleted, without triggers and cascades.
	Changed int64
}

// valueOverhead is what any value counts towards a limit, beside its length.
const valueOverhead = 16

func sizeOf(values []any) int {
	size := valueOverhead * len(values)
	for _, value := range values {
		switch value := value.(type) {
		case string:
			size += len(value)
		case []byte:
			size += len(value)
		}
	}
	return size
}

// collector gathers a result within the limits.
type collector struct {
	Result
	size int
}

func (c *collector) add(row []any) error {
	c.size += sizeOf(row)
	switch {
	case len(c.Rows) == MaxRows:
		return errTooManyRows
	case c.size > MaxResultBytes:
		return errResultSize
	}
	c.Rows = append(c.Rows, row)
	return nil
}

// request is a statement as a caller gave it, or the reason why it was too large to keep.
type request struct {
	sql  string
	args []any
	err  error
}

// newRequest copies args, so that the caller may reuse them.
func newRequest(sql string, args []any) request {
	switch {
	case len(sql) > MaxSQLBytes:
		return request{err: fmt.Errorf("%w: the SQL is over %d KiB; pass data as parameters", ErrTooLarge, MaxSQLBytes>>10)}
	case len(args) > MaxParameters:
		return request{err: fmt.Errorf("%w: more than %d parameters; split the statement", ErrTooLarge, MaxParameters)}
	case sizeOf(args) > MaxParameterBytes:
		return request{err: fmt.Errorf("%w: the parameters are over %d MiB; split the statement", ErrTooLarge, MaxParameterBytes>>20)}
	}
	copied := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case []byte:
			copied[i] = append([]byte{}, arg...) // Never nil, which drivers take for NULL.
		case bool:
			copied[i] = fromBool(arg)
		default:
			copied[i] = arg
		}
	}
	return request{sql: sql, args: copied}
}

func (r request) size() int { return len(r.sql) + sizeOf(r.args) }

// parse finds what is wrong with the request on either backend.
func (r request) parse(backend Backend) (statement, error) {
	if r.err != nil {
		return statement{}, r.err
	}
	for i, arg := range r.args {
		switch arg := arg.(type) {
		case nil, int64, []byte:
		case float64:
			if math.IsNaN(arg) {
				return statement{}, fmt.Errorf("parameter %d is NaN, which cannot be stored", i+1)
			}
		case string:
			if !isText(arg) {
				return statement{}, fmt.Errorf("parameter %d is not text (it has a NUL or invalid UTF-8); wrap binary data in dlmp.db.bytes", i+1)
			}
		default:
			return statement{}, fmt.Errorf("parameter %d is a %T, which cannot be stored", i+1, arg)
		}
	}
	return parseCall(backend, r.sql, len(r.args))
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

func fromBool(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
