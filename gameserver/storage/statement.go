package storage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// statement is one SQL statement, without its semicolon.
type statement struct {
	text   string
	offset int    // of text, in the SQL that it came from
	verb   string // in upper case; after WITH, that of the main statement
	marks  []int  // the offsets in text of its placeholders
}

func (s statement) writesRows() bool {
	return slices.Contains([]string{"INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE"}, s.verb)
}

func (s statement) readsRows() bool { return s.verb == "SELECT" || s.verb == "VALUES" }

// parseCall reads the one statement of a call that has this many parameters.
func parseCall(backend Backend, sql string, parameters int) (statement, error) {
	parts, err := split(backend, sql)
	switch {
	case err != nil:
		return statement{}, err
	case len(parts) == 0:
		return statement{}, errors.New("the SQL is empty")
	case len(parts) > 1:
		return statement{}, errors.New("a call takes one statement; run several inside dlmp.db.transaction")
	}
	if err := checkVerb(parts[0], "use dlmp.db.transaction"); err != nil {
		return statement{}, err
	}
	s := newStatement(sql, parts[0])
	brackets := 0
	for _, t := range parts[0] {
		switch {
		case t.is("["):
			brackets++
		case t.is("]"):
			brackets--
		case t.kind == placeholder:
			s.marks = append(s.marks, t.offset-s.offset)
		case t.kind == named && (brackets == 0 || t.text[0] != ':'): // a[1:2] is a slice in PostgreSQL.
			return statement{}, fmt.Errorf("%s is not a placeholder here; write ? for each parameter", t.text)
		}
	}
	if len(s.marks) != parameters {
		return statement{}, fmt.Errorf("the SQL has %s but got %s", count(len(s.marks), "? placeholder"), count(parameters, "parameter"))
	}
	return s, nil
}

// parseScript reads the statements of a migration. Nothing is rewritten, so PostgreSQL's ? operators work there.
func parseScript(backend Backend, sql string) ([]statement, error) {
	parts, err := split(backend, sql)
	if err != nil {
		return nil, err
	}
	var statements []statement
	for _, tokens := range parts {
		if err := checkVerb(tokens, "migrations already run in a transaction"); err != nil {
			return nil, err
		}
		for _, t := range tokens {
			if backend == SQLite && (t.kind == placeholder || t.kind == named) {
				return nil, placedError{t.offset, fmt.Errorf("a migration has no parameters, so %s stands for nothing", t.text)}
			}
		}
		statements = append(statements, newStatement(sql, tokens))
	}
	return statements, nil
}

func newStatement(sql string, tokens []token) statement {
	first, last := tokens[0], tokens[len(tokens)-1]
	s := statement{text: sql[first.offset:last.end()], offset: first.offset, verb: strings.ToUpper(first.text)}
	if s.verb != "WITH" {
		return s
	}
	depth := 0
	for i, t := range tokens[:len(tokens)-1] {
		depth += nesting(t)
		if next := tokens[i+1]; depth == 0 && t.is(")") && next.kind == word && !next.is("AS") {
			s.verb = strings.ToUpper(next.text)
			break
		}
	}
	return s
}

func nesting(t token) int {
	switch t.text {
	case "(":
		return 1
	case ")":
		return -1
	}
	return 0
}

// split gives the tokens of each statement. A semicolon ends one, except in parentheses
// (PostgreSQL's rules) and in the body of a trigger or of a BEGIN ATOMIC function.
func split(backend Backend, sql string) ([][]token, error) {
	if !isText(sql) {
		return nil, errors.New("the SQL is not text: it has a NUL or invalid UTF-8")
	}
	tokens, err := lex(backend, sql)
	if err != nil {
		return nil, err
	}
	var parts [][]token
	for len(tokens) > 0 {
		length, err := statementLength(backend, tokens)
		if err != nil {
			return nil, err
		}
		if length > 0 {
			parts = append(parts, tokens[:length])
		}
		tokens = tokens[min(length+1, len(tokens)):]
	}
	return parts, nil
}

func statementLength(backend Backend, tokens []token) (int, error) {
	inBody := backend == SQLite && (startsWith(tokens, "CREATE", "TRIGGER") ||
		startsWith(tokens, "CREATE", "TEMP", "TRIGGER") || startsWith(tokens, "CREATE", "TEMPORARY", "TRIGGER"))
	depth := 0
	for i, t := range tokens {
		depth += nesting(t)
		switch {
		case depth < 0:
			return 0, placedError{t.offset, errors.New("a ) has no ( before it")}
		case inBody:
			inBody = !startsWith(tokens[i:], ";", "END") && !startsWith(tokens[i:], "ATOMIC", "END")
		case backend == Postgres && tokens[0].is("CREATE") && startsWith(tokens[i:], "BEGIN", "ATOMIC"):
			inBody = true
		case depth == 0 && t.is(";"):
			return i, nil
		}
	}
	switch {
	case depth > 0:
		return 0, placedError{tokens[0].offset, errors.New("a ( in this statement is never closed")}
	case inBody:
		return 0, placedError{tokens[0].offset, errors.New("the body of this statement never ends; close it with ; END")}
	}
	return len(tokens), nil
}

func startsWith(tokens []token, texts ...string) bool {
	return len(tokens) >= len(texts) && slices.EqualFunc(tokens[:len(texts)], texts, token.is)
}

// checkVerb refuses, with a reason, statements that have no place in a namespace.
func checkVerb(tokens []token, transactionHint string) error {
	verb := strings.ToUpper(tokens[0].text)
	var reason string
	switch verb {
	case "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "SAVEPOINT", "RELEASE":
		reason = transactionHint
	case "ATTACH", "DETACH", "VACUUM", "COPY", "LOAD":
		reason = "a resource works only with its own tables"
	case "RESET", "DISCARD", "PREPARE", "DEALLOCATE", "DECLARE", "LISTEN", "SET":
		if startsWith(tokens, "SET", "CONSTRAINTS") {
			return nil
		}
		reason = "the connection and its settings belong to the server"
	default:
		return nil
	}
	return placedError{tokens[0].offset, fmt.Errorf("%s is not allowed: %s", verb, reason)}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
