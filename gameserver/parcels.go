package gameserver

import (
	"errors"
	"slices"
	"sync"
	"time"

	"dlmp/authsite/link"
)

const (
	// maxParcels is how many files may be on their way over the link. One more takes the place of the one that has rested longest.
	maxParcels = 4
	// parcelLifetime is how long one is held after it was last used.
	parcelLifetime = time.Minute
)

var errNoParcel = errors.New("the transfer was cut off; try again")

// parcels holds files that cross the link in parts. Any goroutine may use it.
type parcels struct {
	mu   sync.Mutex
	held []*parcel // the last used last
}

// parcelKey keeps each admin's files from the others.
type parcelKey struct{ account, key string }

type parcel struct {
	parcelKey
	data   []byte
	expiry *time.Timer
}

// take removes a file, and returns it.
func (p *parcels) take(key parcelKey) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.held, func(held *parcel) bool { return held.parcelKey == key })
	if at < 0 {
		return nil, errNoParcel
	}
	found := p.held[at]
	found.expiry.Stop()
	p.held = slices.Delete(p.held, at, at+1)
	return found.data, nil
}

func (p *parcels) put(key parcelKey, data []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.held) >= maxParcels {
		p.held[0].expiry.Stop()
		p.held = slices.Delete(p.held, 0, 1)
	}
	p.held = append(p.held, &parcel{key, data, time.AfterFunc(parcelLifetime, func() { _, _ = p.take(key) })})
}

// write adds a part to a file, which begins at offset 0.
func (p *parcels) write(key parcelKey, offset int, part []byte) error {
	data, _ := p.take(key) // one that is missing is empty
	if len(data) != offset {
		return errNoParcel
	}
	if offset+len(part) > link.MaxMapFile {
		return errors.New("the file is too large")
	}
	p.put(key, append(data, part...))
	return nil
}

// read returns a part of a file, and forgets the file with its last.
func (p *parcels) read(key parcelKey, offset int) ([]byte, error) {
	data, err := p.take(key)
	if err != nil || offset < 0 || offset > len(data) {
		return nil, errNoParcel
	}
	end := min(offset+link.MapPart, len(data))
	if end < len(data) {
		p.put(key, data)
	}
	return data[offset:end], nil
}
