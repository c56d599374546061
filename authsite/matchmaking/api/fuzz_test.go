package api

import (
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"testing"
	"unicode/utf8"

	"dlmp/authsite/link"
)

func checkRefusal(t *testing.T, err error) {
	if r, ok := errors.AsType[refusal](err); !ok || r.status != http.StatusBadRequest || len(r.Message) > 1000 || !utf8.ValidString(r.Message) {
		t.Errorf("refused with %#v", err)
	}
}

// Whatever is accepted must mean the same to a lenient parser.
func FuzzBodies(f *testing.F) {
	for _, seed := range []string{
		`{"playlist":"duel","routes":["direct"],"latencies":{"eu":20}}`, `{"login_token":"a.b.c"}`, `{"protocol_revision":1e2}`, `{"winner":1,"slots":[{"slot":1,"score":2},null]}`,
		`{"direct":{"udp":"a:1","origin":"\ud800"},"relay":"x"}`, `{"a":1,"a":2}`, `null`, ` `,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, body := range []any{TicketRequest{}, SessionRequest{}, JoinRequest{}, link.MatchResult{}, link.Route{}} {
			strict, lenient := reflect.New(reflect.TypeOf(body)).Interface(), reflect.New(reflect.TypeOf(body)).Interface()
			if err := decode(data, strict); err != nil {
				checkRefusal(t, err)
			} else if len(data) > 0 && (json.Unmarshal(data, lenient) != nil || !reflect.DeepEqual(strict, lenient)) {
				t.Errorf("%q is %+v, or %+v", data, strict, lenient)
			}
		}
	})
}

func FuzzSocketMessages(f *testing.F) {
	f.Add([]byte(`{"type":"hello","session":"S","revision":3}`))
	f.Add([]byte(`{"type":"resync","revision":-1}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, expected := range []MessageType{HelloMessage, ResyncMessage} {
			if m, err := parseMessage(data, expected); err != nil {
				checkRefusal(t, err)
			} else if m.Type != expected || (m.Revision != nil && *m.Revision < 0) || (m.Session != "" && expected != HelloMessage) {
				t.Errorf("%q is taken for %+v", data, m)
			}
		}
	})
}

func FuzzQueries(f *testing.F) {
	f.Add("page=2")
	f.Add("page=%31&%ff=;")
	f.Fuzz(func(t *testing.T, raw string) {
		query, err := readQuery(raw, true)
		page := 0
		if err == nil {
			page, err = (&call{query: query}).page()
		}
		if err != nil {
			checkRefusal(t, err)
		} else if page < 1 || page > 400 || len(query) > 1 {
			t.Errorf("%q is page %d", raw, page)
		}
	})
}
