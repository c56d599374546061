package storage

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Migration is one file of SQL statements.
type Migration struct {
	// Name is the file's name, such as "001_wallets.sql". Lists are sorted by it.
	Name string
	SQL  string
}

// ledger is the table, in each namespace, of the migrations applied. A resource may only read it.
const (
	ledger        = "dlmp_migrations"
	ledgerColumns = "(name TEXT PRIMARY KEY, checksum TEXT NOT NULL, applied_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)"
)

// script is a migration that has been read.
type script struct {
	Migration
	checksum   string
	statements []statement
}

// CheckMigrations finds what can be found without a database. An error starts with the file's name, and line if known.
func CheckMigrations(backend Backend, list []Migration) error {
	_, err := parseMigrations(backend, list)
	return err
}

func parseMigrations(backend Backend, list []Migration) ([]script, error) {
	if backend != SQLite && backend != Postgres {
		return nil, fmt.Errorf("unknown storage backend %q", backend)
	}
	scripts := make([]script, len(list))
	for i, m := range list {
		if m.Name == "" || !isText(m.Name) {
			return nil, fmt.Errorf("%q: a migration's name must be text", m.Name)
		}
		if i > 0 {
			if err := checkOrder(list[i-1].Name, m.Name); err != nil {
				return nil, err
			}
		}
		// An editor or git may change the BOM and the line ends, which is no edit.
		m.SQL = strings.ReplaceAll(strings.TrimPrefix(m.SQL, "\ufeff"), "\r\n", "\n")
		statements, err := parseScript(backend, m.SQL)
		if err != nil {
			return nil, m.locate(err)
		}
		if len(statements) == 0 {
			// Were it recorded, writing its first statement would count as an edit.
			return nil, fmt.Errorf("%s: it has no statement; write one, or remove the file", m.Name)
		}
		scripts[i] = script{m, fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(m.SQL)))), statements}
	}
	return scripts, nil
}

var leadingNumber = regexp.MustCompile(`^[0-9]+`)

func checkOrder(previous, name string) error {
	if name <= previous {
		return fmt.Errorf("%s: it is listed after %s; migrations must have distinct names, in order", name, previous)
	}
	before, errBefore := strconv.Atoi(leadingNumber.FindString(previous))
	number, errNumber := strconv.Atoi(leadingNumber.FindString(name))
	if errBefore == nil && errNumber == nil && number < before {
		return fmt.Errorf("%s: it would run before %s, as names sort as text; give all numbers the same width, such as 001", previous, name)
	}
	return nil
}

// locate puts the file's name, and the line if err has a place, before err.
func (m Migration) locate(err error) error {
	if placed, ok := errors.AsType[placedError](err); ok {
		return fmt.Errorf("%s:%d: %w", m.Name, 1+strings.Count(m.SQL[:placed.offset], "\n"), err)
	}
	return fmt.Errorf("%s: %w", m.Name, err)
}

// migrate applies the pending scripts in one transaction. After an error, the caller closes the session.
func migrate(ctx context.Context, s session, scripts []script) error {
	todo, err := pending(ctx, s, scripts)
	if err != nil || len(todo) == 0 {
		return err
	}
	return s.migrating(ctx, func() error {
		if err := s.move(ctx, begin); err != nil {
			return todo[0].locate(explain(ctx, err))
		}
		for _, next := range todo {
			if err := apply(ctx, s, next); err != nil {
				return next.locate(err)
			}
		}
		last := todo[len(todo)-1]
		// A ledger that the next start would refuse is never committed.
		if _, err := pending(ctx, s, scripts); err != nil {
			return last.locate(fmt.Errorf("the migrations wrote to %s, which belongs to the server", ledger))
		}
		if err := s.move(ctx, commit); err != nil {
			return last.locate(explain(ctx, err))
		}
		return nil
	})
}

func apply(ctx context.Context, s session, m script) error {
	for _, next := range m.statements {
		_, err := s.run(ctx, next, nil)
		if err == nil {
			err = s.move(ctx, keep)
		}
		if err != nil {
			offset := next.offset
			if placed, ok := errors.AsType[placedError](err); ok {
				offset += placed.offset
			}
			return placedError{offset, explain(ctx, err)}
		}
	}
	return explain(ctx, s.record(ctx, m.Name, m.checksum))
}

// pending compares the scripts with the ledger, and gives those still to be applied.
func pending(ctx context.Context, s session, scripts []script) ([]script, error) {
	rows, err := s.applied(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the list of applied migrations: %w", explain(ctx, err))
	}
	return unapplied(rows, scripts)
}

// unapplied is [pending] for rows of the ledger that have been read.
func unapplied(rows [][]any, scripts []script) ([]script, error) {
	checksums := map[string]any{}
	for _, row := range rows {
		checksums[fmt.Sprint(row[0])] = row[1]
	}
	names := slices.Sorted(maps.Keys(checksums))
	for _, name := range names {
		if !slices.ContainsFunc(scripts, func(m script) bool { return m.Name == name }) {
			return nil, fmt.Errorf("%s: it was applied, but its file is missing; the data may be from a newer version of the resource: put the file back, or restore a backup", name)
		}
	}
	for i, name := range names {
		switch m := scripts[i]; {
		case m.Name != name:
			return nil, fmt.Errorf("%s: it is new, but sorts before %s, which was applied; rename it to come last", m.Name, names[len(names)-1])
		case checksums[name] != m.checksum:
			return nil, fmt.Errorf("%s: it was edited after it was applied; undo the edit, and put the change in a new migration", name)
		}
	}
	return scripts[len(names):], nil
}
