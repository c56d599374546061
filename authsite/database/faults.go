package database

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// IsFull reports whether a database failed because its disk takes no more.
// SQLite knows only ENOSPC as that, and calls a quota or a limit on a file's size a failure to write.
func IsFull(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code := failure.Code()
		return code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR_WRITE ||
			code == sqlite3.SQLITE_IOERR_SHMOPEN || code == sqlite3.SQLITE_IOERR_SHMSIZE
	}
	answer, ok := errors.AsType[*pgconn.PgError](err)
	return ok && answer.Code == "53100"
}
