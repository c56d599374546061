package backup_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"dlmp/authsite"
	"dlmp/authsite/admin/backup"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/sitetest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// result is what the source gives for the next backup.
type result struct {
	content string
	size    int64
	err     error
}

type source struct{ atomic.Pointer[result] }

func (*source) HasGame() bool { return false }

func (s *source) Make(context.Context) (io.ReadCloser, int64, error) {
	r := s.Load()
	return io.NopCloser(strings.NewReader(r.content)), r.size, r.err
}

func TestOnlyAWholeBackupLooksLikeADownload(t *testing.T) {
	next := &source{}
	s := sitetest.New(t, func(o *authsite.Options) { o.Backup = next })
	owner := s.Owner()
	form := url.Values{"csrf": {owner.FormToken()}}
	owner.Get("/admin/backup").Expect(http.StatusOK, "No backup yet", "Game servers that run apart")

	next.Store(&result{content: "archive", size: 7})
	if reply := owner.Post("/admin/backup", form).Expect(http.StatusOK, "archive"); !strings.HasPrefix(reply.Header.Get("Content-Disposition"), "attachment") {
		t.Error(reply.Header)
	}
	next.Store(&result{err: errors.New("no space " + sitetest.Markup)})
	if reply := owner.Post("/admin/backup", form).Expect(http.StatusInternalServerError, "No backup was made: no space").Without(sitetest.Markup); reply.Header.Get("Content-Disposition") != "" {
		t.Error("a failure came as a file")
	}
	next.Store(&result{err: backup.ErrBusy})
	owner.Post("/admin/backup", form).Expect(http.StatusConflict, "Another backup")

	next.Store(&result{content: strings.Repeat("x", 100_000), size: 200_000})
	response := owner.Open(http.MethodPost, "/admin/backup", form.Encode())
	defer response.Body.Close()
	if _, err := io.ReadAll(response.Body); err == nil {
		t.Error("half an archive ended as a whole one does")
	}

	s.AgeProofs()
	owner.Get("/admin/backup").Expect(http.StatusOK, "Confirm that it is you", "Complete", "Failed")
	if reply := owner.Post("/admin/backup", form).Expect(http.StatusSeeOther); reply.Header.Get("Location") != "/account/confirm?next=/admin/backup" {
		t.Error(reply.Header)
	}
	const failed = "Owner|backup|||failed"
	if got := s.Audited(); !slices.Equal(got, []string{"Owner|backup|||done", failed, failed, failed}) {
		t.Errorf("the audit log has %q", got)
	}
}
