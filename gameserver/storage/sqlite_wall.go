package storage

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// harmlessPragmas describe or check the schema, or last only as long as the transaction.
var harmlessPragmas = []string{
	"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo",
	"foreign_key_list", "foreign_key_check", "integrity_check", "quick_check", "defer_foreign_keys",
}

// readablePragmas may be read but not set. The FTS5 and R-tree modules read them.
var readablePragmas = []string{"data_version", "page_size", "page_count", "foreign_keys", "journal_mode", "synchronous"}

// raiseWall has SQLite itself ask before it compiles any part of a statement.
func (s *sqliteSession) raiseWall() error {
	for limit, value := range map[int]int{sqlite3.SQLITE_LIMIT_ATTACHED: 0, sqlite3.SQLITE_LIMIT_LENGTH: MaxResultBytes} {
		if _, err := sqlite.Limit(s.conn, limit, value); err != nil {
			return err
		}
	}
	return s.conn.Raw(func(conn any) error {
		registerer, ok := conn.(sqlite.AuthorizerRegisterer)
		if !ok {
			return errDriver
		}
		return registerer.RegisterAuthorizer(s.authorize)
	})
}

func (s *sqliteSession) authorize(action sqlite.AuthorizerActionCode, first, second, _, _ string) sqlite.AuthorizerReturnCode {
	if s.trusted {
		return sqlite.AuthorizerOK
	}
	if err := forbidden(action, strings.ToLower(first), strings.ToLower(second)); err != nil {
		s.denial = err
		return sqlite.AuthorizerDeny
	}
	return sqlite.AuthorizerOK
}

func forbidden(action sqlite.AuthorizerActionCode, first, second string) error {
	switch action {
	case sqlite.AuthAttach, sqlite.AuthDetach:
		return errors.New("other database files are not allowed: a resource works only with its own tables")
	case sqlite.AuthTransaction, sqlite.AuthSavepoint:
		return errors.New("transaction statements are not allowed: use dlmp.db.transaction")
	case sqlite.AuthPragma:
		if !slices.Contains(harmlessPragmas, first) && (second != "" || !slices.Contains(readablePragmas, first)) {
			return fmt.Errorf("PRAGMA %s is not allowed: the connection and its settings belong to the server", first)
		}
	case sqlite.AuthFunction:
		if second == "load_extension" {
			return errors.New("load_extension is not allowed")
		}
	case sqlite.AuthRead:
	default:
		if first == ledger || second == ledger {
			return fmt.Errorf("changing %s is not allowed: it belongs to the server", ledger)
		}
		if first == "sqlite_dbpage" || second == "sqlite_dbpage" {
			return errors.New("changing sqlite_dbpage is not allowed")
		}
	}
	return nil
}
