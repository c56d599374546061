package mapfiles

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
)

const (
	// partTimeout is the time that a browser has for each part of a file. It is within what a game server waits for the next.
	partTimeout = 50 * time.Second
	maxFileName = 100
)

var errTooLarge = pages.Invalid("file", fmt.Sprintf("The file is larger than %d MiB.", link.MaxMapFile>>20))

func (s section) upload(c echo.Context) error {
	file := pages.Upload(c)
	if file == nil {
		return pages.Invalid("file", "Choose a file.")
	}
	name := fmt.Sprintf("%.*s", maxFileName, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, file.FileName()))
	road := ""
	if pages.Field(c, "road") != "" {
		road = "road"
	}
	var outcome link.MapReplaced
	err := s.audited(c, audit.Act{Action: "map.upload", TargetName: name, Detail: road}, func(to servers.Status) error {
		key := rand.Text()
		digest, err := s.passOn(c, to, key, file)
		if err == nil {
			outcome, err = s.replace(c, to, link.QueryMapUpload, key, digest, name, road)
		}
		return err
	})
	if err != nil {
		return err
	}
	message := admin.Isolate(name) + " is in use."
	if len(outcome.Warnings) > 0 {
		message += " See its warnings on this page."
	}
	return done(c, message)
}

// passOn sends a file to a game server as it arrives, and returns its SHA-256.
func (s section) passOn(c echo.Context, to servers.Status, key string, file io.Reader) (digest string, err error) {
	control, sum := http.NewResponseController(c.Response().Writer), sha256.New()
	for offset := 0; ; offset += link.MapPart {
		_ = control.SetReadDeadline(time.Now().Add(partTimeout)) // A writer without deadlines leaves the limit to its server.
		part, err := io.ReadAll(io.LimitReader(file, link.MapPart))
		switch {
		case err != nil:
			return "", pages.Invalid("file", "The file was cut short. Send it again.")
		case offset+len(part) == 0:
			return "", pages.Invalid("file", "The file is empty.")
		case offset+len(part) > link.MaxMapFile:
			return "", errTooLarge
		}
		_ = control.SetReadDeadline(time.Time{})
		sum.Write(part)
		if err := s.Attach(c, to, part, link.QueryMapWrite, key, strconv.Itoa(offset)); err != nil || len(part) < link.MapPart {
			return hex.EncodeToString(sum.Sum(nil)), err
		}
	}
}
