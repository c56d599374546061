package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// Limits of a password, in characters after NFKC.
const (
	MinPasswordLength = 8
	MaxPasswordLength = 256
)

// Limits of hashing. A request that passes either gets [ErrBusy].
const (
	maxWaitingHashes = 512
	// maxHashWait lets one core work through a full queue, and is half of what proxies commonly wait for an answer.
	maxHashWait = 30 * time.Second
)

// cleanPassword normalises, so that a password is the same from every keyboard. Nothing is trimmed.
func cleanPassword(typed string) (string, error) {
	password := norm.NFKC.String(typed)
	var message string
	switch length := utf8.RuneCountInString(password); {
	case !utf8.ValidString(password):
		message = "The password is not valid UTF-8 text."
	case length < MinPasswordLength:
		message = fmt.Sprintf("Use at least %d characters.", MinPasswordLength)
	case length > MaxPasswordLength:
		message = fmt.Sprintf("Use at most %d characters.", MaxPasswordLength)
	default:
		return password, nil
	}
	return "", &InvalidError{Field: "password", Message: message}
}

// passwordHash is an argon2id hash with the parameters that made it.
type passwordHash struct {
	memoryKiB, passes uint32
	lanes             uint8
	salt, sum         []byte
}

const (
	sumSize    = 32
	phcPrefix  = "$argon2id$v=19$"
	phcOptions = "m=%d,t=%d,p=%d"
)

// blankHash has a fresh salt and OWASP's parameters. Until its sum is set, no password matches it.
func blankHash() passwordHash {
	h := passwordHash{memoryKiB: 19 << 10, passes: 2, lanes: 1, salt: make([]byte, 16)}
	_, _ = rand.Read(h.salt) // It never fails.
	return h
}

// phc returns the hash in the PHC string format.
func (h passwordHash) phc() string {
	encode := base64.RawStdEncoding.EncodeToString
	return phcPrefix + fmt.Sprintf(phcOptions, h.memoryKiB, h.passes, h.lanes) + "$" + encode(h.salt) + "$" + encode(h.sum)
}

func parseHash(phc string) (passwordHash, error) {
	var h passwordHash
	damaged := errors.New("the stored password hash is damaged")
	rest, ok := strings.CutPrefix(phc, phcPrefix)
	parts := strings.Split(rest, "$")
	if !ok || len(parts) != 3 {
		return h, damaged
	}
	_, optionsErr := fmt.Sscanf(parts[0], phcOptions, &h.memoryKiB, &h.passes, &h.lanes)
	salt, saltErr := base64.RawStdEncoding.DecodeString(parts[1])
	sum, sumErr := base64.RawStdEncoding.DecodeString(parts[2])
	affordable := h.memoryKiB <= 1<<20 && h.passes <= 16
	if errors.Join(optionsErr, saltErr, sumErr) != nil || len(sum) != sumSize || h.passes == 0 || h.lanes == 0 || !affordable {
		return h, damaged
	}
	h.salt, h.sum = salt, sum
	return h, nil
}

// hasher runs few hashes at once, so that a burst of logins takes neither all memory nor the game's core.
type hasher struct {
	admitted chan struct{} // one value for each hash that runs or waits
	running  chan struct{}
	// memoryKiB replaces that of [blankHash], unless it is zero.
	memoryKiB uint32
}

func newHasher() hasher {
	workers := min(max(runtime.GOMAXPROCS(0)/2, 1), 4)
	return hasher{admitted: make(chan struct{}, workers+maxWaitingHashes), running: make(chan struct{}, workers)}
}

func (q hasher) sum(ctx context.Context, password string, h passwordHash) ([]byte, error) {
	select {
	case q.admitted <- struct{}{}:
		defer func() { <-q.admitted }()
	default:
		return nil, ErrBusy
	}
	ctx, cancel := context.WithTimeout(ctx, maxHashWait)
	defer cancel()
	select {
	case q.running <- struct{}{}:
		defer func() { <-q.running }()
	case <-ctx.Done():
		return nil, ErrBusy
	}
	return argon2.IDKey([]byte(password), h.salt, h.passes, h.memoryKiB, h.lanes, sumSize), nil
}

// Hashing sets the memory of new hashes, unless it is zero. Call it before the store is used.
func (s *Store) Hashing(memoryKiB uint32) *Store {
	s.hasher.memoryKiB = memoryKiB
	return s
}

func (q hasher) blank() passwordHash {
	h := blankHash()
	h.memoryKiB = cmp.Or(q.memoryKiB, h.memoryKiB)
	return h
}

func (q hasher) hash(ctx context.Context, password string) (phc string, err error) {
	h := q.blank()
	if h.sum, err = q.sum(ctx, password, h); err != nil {
		return "", err
	}
	return h.phc(), nil
}

// matches does the same work when phc is empty, so that timing does not tell whether an account exists.
func (q hasher) matches(ctx context.Context, password, phc string) (ok bool, err error) {
	h := q.blank()
	if phc != "" {
		if h, err = parseHash(phc); err != nil {
			return false, err
		}
	}
	sum, err := q.sum(ctx, password, h)
	if err != nil {
		return false, err
	}
	return subtle.ConstantTimeCompare(sum, h.sum) == 1, nil
}
