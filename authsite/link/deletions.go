package link

// QueryDeletions is the one query that the site asks in its own name, which is [SiteAccount]. It takes nothing,
// or [Deletions] as JSON. It gives the [Deletion] after which each resource that is ready for more wants them.
const QueryDeletions = "accounts.deleted"

// SiteAccount stands in a token where an admin's account would. No account has this id.
const SiteAccount = "(site)"

// MaxDeletions is how many deletions one query carries.
const MaxDeletions = 100

// Deletion is the end of an account. As a cursor, the zero value stands before the first.
type Deletion struct {
	// Sequence rises with each deletion at one site.
	Sequence int64  `json:"sequence"`
	Account  string `json:"account"`
}

// Deletions is a batch, in order, for the resources whose cursor is After.
//
// A cursor that the site does not know comes from another site, or from after the backup that it was restored from.
// Its batch starts at the site's first deletion.
type Deletions struct {
	After Deletion   `json:"after"`
	List  []Deletion `json:"list"`
}
