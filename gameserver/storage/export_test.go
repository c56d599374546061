package storage

import "context"

// RunUnchecked hands SQL straight to the namespace's connection: past the lexer, and in no transaction.
// Tests use it to show what the database itself refuses.
func (n *Namespace) RunUnchecked(sql string, done func(Result, error)) {
	job := func(ctx context.Context) { done(n.connection.session.run(ctx, statement{text: sql}, nil)) }
	if err := n.jobs.push(job, 0); err != nil {
		done(Result{}, err)
	}
}
