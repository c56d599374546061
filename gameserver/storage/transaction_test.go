package storage_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"dlmp/gameserver/storage"
)

func (f *fixture) failsWith(err, want error) {
	f.Helper()
	if !errors.Is(err, want) {
		f.Errorf("got error %v, want %q", err, want)
	}
}

func TestATransactionHoldsTheQueueUntilItEnds(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers)
		for _, commit := range []bool{false, true} {
			tx := db.begin()
			behind := db.send(all)
			tx.do(add, 1)
			tx.do(all).is(1)
			f.ok(tx.end(commit))
			if a := <-behind; a.err != nil || (len(a.Rows) == 1) != commit {
				f.Errorf("after commit=%v, the query behind got %v", commit, a)
			}
			f.says(tx.try(all), "already ended")
			f.says(tx.end(true), "already ended")
		}
	})
}

func TestPurchasesAtOnceSpendABalanceOnce(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers+"; INSERT INTO numbers VALUES (100); CREATE TABLE sales (n BIGINT)")
		var buyers sync.WaitGroup
		for range 10 {
			buyers.Go(func() {
				tx := db.begin()
				if balance := tx.do(all).Rows[0][0].(int64); balance >= 30 {
					tx.do("UPDATE numbers SET n = ?", balance-30)
					tx.do("INSERT INTO sales VALUES (30)")
				}
				f.ok(tx.end(true))
			})
		}
		buyers.Wait()
		db.do("SELECT n, (SELECT COUNT(*) FROM sales) FROM numbers").is(10, 3)
	})
}

func TestAFailedStatementIsTakenBackAloneAndTheTransactionGoesOn(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers)
		tx := db.begin()
		tx.do(add, 1)
		f.says(tx.try(f.pick("INSERT OR FAIL", "INSERT")+" INTO numbers VALUES (2), (1)"), f.pick("UNIQUE", "unique"))
		f.says(tx.try("SELEKT"), "syntax")
		f.says(tx.try("COMMIT"), "not allowed")
		f.failsWith(tx.try(upTo+"INSERT INTO numbers SELECT n + 10 FROM c RETURNING n", storage.MaxRows+1), storage.ErrTooLarge)
		tx.do("SELECT substr('abc', ?)", 2).is("bc")
		tx.do(add, 3)
		f.ok(tx.end(true))
		db.do(all).is(1, 3)
	})
}

func TestNothingRunsOutsideATransactionThatSQLiteRolledBack(t *testing.T) {
	f := newFixture(t, storage.SQLite)
	db := f.open("shop", numbers)
	tx := db.begin()
	tx.do(add, 1)
	f.says(tx.try("INSERT OR ROLLBACK INTO numbers VALUES (1)"), "UNIQUE", "rolled back")
	f.says(tx.try(add, 2), "rolled back")
	f.says(tx.end(true), "rolled back")
	db.do(all).is()
}

func TestACommitThatBreaksADeferredConstraintChangesNothing(t *testing.T) {
	onBoth(t, func(f *fixture) {
		db := f.open("shop", numbers+"; CREATE TABLE notes (n BIGINT REFERENCES numbers DEFERRABLE INITIALLY DEFERRED)")
		tx := db.begin()
		tx.do(add, 1)
		tx.do("INSERT INTO notes VALUES (2)")
		f.says(tx.end(true), f.pick("FOREIGN KEY", "foreign key"))
		f.says(db.try("INSERT INTO notes VALUES (2)"), f.pick("FOREIGN KEY", "foreign key"))
		db.do("SELECT n FROM numbers UNION SELECT n FROM notes").is()
	})
}

func TestATransactionPastItsTimeIsRolledBackAndSaysSo(t *testing.T) {
	onBoth(t, func(f *fixture) {
		f.options.Timeout = time.Second
		db := f.open("shop", numbers)

		idle := db.begin()
		idle.send(add, 1)
		db.do(all).is() // It waits behind the transaction.
		f.says(idle.try(add, 2), "the transaction took longer than 1s", "rolled back")
		f.failsWith(idle.end(true), storage.ErrTimeout)

		busy := db.begin()
		answers := []<-chan answer{busy.send(endless + "SELECT COUNT(*) FROM c"), busy.send(add, 3)}
		f.says(busy.end(true), "rolled back")
		for _, a := range answers {
			f.failsWith((<-a).err, storage.ErrTimeout)
		}
		db.do(all).is()
	})
}
