package storage_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/gameserver/storage"
)

func TestARunawayStatementIsInterruptedAndChangesNothing(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.options.Timeout = 300 * time.Millisecond
		db := f.open("shop", numbers)
		for _, sql := range []string{
			endless + "SELECT COUNT(*) FROM c",
			endless + "SELECT n FROM c WHERE n < 3", // It stalls after its first rows.
			endless + "INSERT INTO numbers SELECT n FROM c",
		} {
			err := db.try(sql)
			f.failsWith(err, storage.ErrTimeout)
			f.says(err, "300ms")
		}
		f.options.Timeout = time.Minute
		f.open("shop", numbers).do(all).is()
	})
}

func TestAStatementThatIgnoresCancellationIsEnded(t *testing.T) {
	f := onPostgres(t)
	f.options.Timeout = time.Second
	db := f.open("shop", numbers)
	f.failsWith(db.try(`DO $$ BEGIN
		LOCK TABLE numbers;
		LOOP BEGIN PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN NULL; END; END LOOP;
	END $$`), storage.ErrTimeout)
	db.do(all).is() // It would wait for the lock.
}

func TestAStatementOverASizeLimitChangesNothing(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers)
		if got := len(db.do(upTo+"SELECT n FROM c", storage.MaxRows).Rows); got != storage.MaxRows {
			f.Errorf("got %d rows", got)
		}
		megabyte := strings.Repeat("x", 1<<20)
		for want, err := range map[string]error{
			"10000 rows":       db.try(upTo+"INSERT INTO numbers SELECT n FROM c RETURNING n", storage.MaxRows+1),
			"add a LIMIT":      db.try(endless + "SELECT n FROM c"),
			"result is over 8": db.try(upTo+"INSERT INTO numbers SELECT n FROM c RETURNING ?", 9, megabyte),
			"over 8 MiB":       db.try("INSERT INTO numbers VALUES (1) RETURNING " + f.pick("zeroblob(70000000)", "repeat('x', 70000000)")),
			"64 KiB":           db.try(add+strings.Repeat(" ", storage.MaxSQLBytes), 1),
			"over 4 MiB":       db.try(add, make([]byte, storage.MaxParameterBytes+1)),
			"10000 parameters": db.try(add, slices.Repeat([]any{1}, storage.MaxParameters+1)...),
		} {
			f.failsWith(err, storage.ErrTooLarge)
			f.says(err, want)
		}
		db.do(all).is()
	})
}

func TestAFullQueueRefusesAtOnceAndLetsTheTransactionFinish(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers)
		for _, c := range []struct{ calls, size int }{{storage.MaxQueuedCalls, 0}, {10, 3 << 20}} {
			tx := db.begin()
			var last <-chan answer
			for range c.calls {
				last = db.send("", strings.Repeat("x", c.size)) // Quick to answer, as it is wrong.
			}
			select {
			case a := <-db.send(add, strings.Repeat("x", c.size)):
				f.failsWith(a.err, storage.ErrQueueFull)
			default:
				f.Errorf("call %d was queued", c.calls+1)
			}
			tx.do(add, c.calls)
			f.ok(tx.end(true))
			f.says((<-last).err, "empty")
		}
		db.do(all).is(10, storage.MaxQueuedCalls)
	})
}

func TestQueuedParametersAreCopied(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop")
		tx := db.begin()
		buffer := []byte("before")
		queued := db.send("SELECT ?", buffer)
		copy(buffer, "after!")
		f.ok(tx.end(false))
		result{(<-queued).Result, f, "queued"}.is([]byte("before"))
	})
}
