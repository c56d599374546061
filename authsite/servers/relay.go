package servers

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/link"
)

const (
	// maxRelayed is how many requests of other processes one process runs at once. One more gets an error.
	maxRelayed = 256
	// relayPoll is how often a process looks for letters whose signal it missed.
	relayPoll = 2 * time.Second
	// relayTimeout is a link's own limit, and time for the way there and back.
	relayTimeout = link.Timeout + 2*relayPoll
)

// relay carries requests between the site processes of one PostgreSQL, to the one that holds the link.
// The database is their only way to each other, so they need no addresses and no further secret.
type relay struct {
	db      *database.DB
	process string
	deliver func(context.Context, request) (link.Result, error)

	mu      sync.Mutex
	waiting map[string]chan letter
}

// letter is a request, or the reply to the one with the same id.
type letter struct {
	ID      string   `json:"id"`
	From    string   `json:"from"`
	Request *request `json:"request,omitempty"`

	Result   link.Result `json:"result"`
	LinkDown bool        `json:"link_down,omitempty"`
	NoAnswer bool        `json:"no_answer,omitempty"`
}

func mailbox(process string) database.Topic { return database.Topic("relay " + process) }

func (r *relay) forward(ctx context.Context, process string, q request) (link.Result, error) {
	id, answer := rand.Text(), make(chan letter, 1)
	r.mu.Lock()
	r.waiting[id] = answer
	r.mu.Unlock()
	defer r.takeWaiting(id)

	ctx, cancel := context.WithTimeout(ctx, relayTimeout)
	defer cancel()
	if err := r.post(ctx, process, letter{ID: id, From: r.process, Request: &q}); err != nil {
		return link.Result{}, fmt.Errorf("pass a request to another site process: %w", err)
	}
	select {
	case reply := <-answer:
		if reply.LinkDown {
			return link.Result{}, ErrLinkDown
		}
		if !reply.NoAnswer {
			return reply.Result, nil
		}
	case <-ctx.Done():
	}
	return link.Result{}, ErrNoAnswer
}

func (r *relay) takeWaiting(id string) chan<- letter {
	r.mu.Lock()
	defer r.mu.Unlock()
	answer := r.waiting[id]
	delete(r.waiting, id)
	return answer
}

func (r *relay) post(ctx context.Context, process string, l letter) error {
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	if _, err := r.db.ExecContext(ctx, `INSERT INTO relayed (recipient, letter) VALUES ($1, $2)`, process, data); err != nil {
		return err
	}
	r.db.Signal(ctx, mailbox(process))
	return nil
}

// run takes this process's letters until ctx ends.
func (r *relay) run(ctx context.Context) {
	var answering sync.WaitGroup
	defer answering.Wait()
	slots := make(chan struct{}, maxRelayed)
	for ctx.Err() == nil {
		arrived := r.db.Watch(mailbox(r.process))
		letters, _ := r.collect(ctx) // While the database is away, senders time out and pages say so.
		for _, l := range letters {
			if l.Request == nil {
				if answer := r.takeWaiting(l.ID); answer != nil {
					answer <- l
				}
				continue
			}
			select {
			case slots <- struct{}{}:
				answering.Go(func() {
					defer func() { <-slots }()
					result, err := r.deliver(ctx, *l.Request)
					_ = r.post(ctx, l.From, letter{ID: l.ID, Result: result, LinkDown: errors.Is(err, ErrLinkDown), NoAnswer: err != nil})
				})
			default:
				_ = r.post(ctx, l.From, letter{ID: l.ID, Result: link.Result{Error: "the site has too many requests waiting; try again"}})
			}
		}
		database.Await(ctx, arrived, relayPoll)
	}
}

// collect also clears away the letters that nobody waits for any more, such as those to a process that was killed.
func (r *relay) collect(ctx context.Context) ([]letter, error) {
	return database.All(ctx, r.db, func(scan database.Scan) (l letter, err error) {
		var data []byte
		if err := scan(&data); err != nil {
			return l, err
		}
		return l, json.Unmarshal(data, &l)
	}, `WITH taken AS (
			DELETE FROM relayed WHERE recipient = $1 OR created_at < now() - make_interval(secs => $2) RETURNING *)
		SELECT letter FROM taken WHERE recipient = $1 AND created_at >= now() - make_interval(secs => $2) ORDER BY id`,
		r.process, relayTimeout.Seconds())
}
