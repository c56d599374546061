package players

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/moderation"
)

func FuzzASentenceEndsWithinTenYearsUnlessItIsPermanent(f *testing.F) {
	f.Add("7d", "", "")
	f.Add(custom, "3650", "days")
	f.Add(custom, "9223372036854775807", "minutes")
	f.Add(permanent, "-1", "")
	now := time.Unix(1_800_000_000, 0)
	f.Fuzz(func(t *testing.T, duration, amount, unit string) {
		form := url.Values{"reason": {"Rude."}, "duration": {duration}, "amount": {amount}, "unit": {unit}}
		_, end, err := sentenceOf(echo.New().NewContext(&http.Request{Method: http.MethodPost, Form: form, PostForm: form}, nil), now)
		if duration == permanent && (err != nil || !end.IsZero()) || duration != permanent && err == nil && (!end.After(now) || end.Sub(now) > moderation.MaxTerm) {
			t.Fatalf("%v gives %v, %v", form, end, err)
		}
	})
}
