package accounts

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"
)

func (from Source) guestKey() string { return from.ServerID + " " + from.deviceKey() }

// GuestOf returns the guest that a device has made on a game server, or [ErrUnknown].
func (s *Store) GuestOf(ctx context.Context, from Source) (Account, error) {
	return find(ctx, s.db, `guest_key = $1`, from.guestKey())
}

// RegisterGuest returns the device's guest, which it creates if there is none.
// A new one gets the chosen name or, if that is empty, one like "Guest 4821".
func (s *Store) RegisterGuest(ctx context.Context, from Source, chosenName string, now time.Time) (Account, error) {
	if from.ServerID == "" || len(from.Device) == 0 {
		return Account{}, errNoDevice
	}
	return transact(ctx, s, func(tx *sql.Tx) (Account, error) {
		if found, err := find(ctx, tx, `guest_key = $1`, from.guestKey()); !errors.Is(err, ErrUnknown) {
			return found, err
		}
		id, err := insertNamed(ctx, tx, chosenName, "Guest", now)
		if err != nil {
			return Account{}, err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE accounts SET guest_key = $2 WHERE id = $1`, id, from.guestKey()); err != nil {
			return Account{}, err
		}
		return Find(ctx, tx, id)
	})
}

// insertNamed creates an account with no password. Without a chosen name, it gets the word and a number.
func insertNamed(ctx context.Context, tx *sql.Tx, chosenName, word string, now time.Time) (id string, err error) {
	id = NewID()
	if strings.TrimSpace(chosenName) != "" {
		return id, InsertPasswordless(ctx, tx, id, chosenName, now)
	}
	// Each name that is taken adds a digit.
	for lowest := int64(1000); lowest <= 1e17; lowest *= 10 {
		number, _ := rand.Int(rand.Reader, big.NewInt(9*lowest)) // It never fails.
		err = InsertPasswordless(ctx, tx, id, fmt.Sprintf("%s %d", word, lowest+number.Int64()), now)
		if !errors.Is(err, ErrNameTaken) {
			break
		}
	}
	return id, err
}
