package webhooks

import "time"

// An Event is a reason to look at pull requests again. It is not trusted to say
// how they stand, except for what GitHub may later tell differently or late.
// Which of its last fields are set depends on its name.
type Event struct {
	Delivery, Name string
	Installation   int64
	// Repository is zero for an event of the organisation.
	Repository Repository

	Pull   *Pull
	Review *Review
	Push   *Push
	Rerun  *Rerun
	// Comment is one that somebody other than its author has edited or deleted.
	Comment *Comment
	// PeopleChanged is set where a team, its members or a repository's collaborators have changed.
	PeopleChanged bool
}

// A Repository is known by its ID, which outlasts a rename.
type Repository struct {
	ID          int64
	Owner, Name string
}

func (r Repository) String() string {
	if r.ID == 0 {
		return ""
	}
	return r.Owner + "/" + r.Name
}

// A Pull is a pull request as it was when the event happened.
type Pull struct {
	Number     int
	Head, Base string
	Closed     bool
	UpdatedAt  time.Time
}

// A Review is one that decides something.
type Review struct {
	ID int64
	// State is approved, changes_requested or dismissed.
	State string
	// Commit is what the reviewer looked at. GitHub's API may later name another.
	Commit      string
	SubmittedAt time.Time
	UserID      int64
	Login       string
	Bot         bool
}

// A Push moves a branch from one commit to another.
type Push struct {
	Branch, Before, After string
	// ToDefault is set where the branch is the repository's default one.
	ToDefault bool
}

// A Rerun asks for the check on a commit again.
type Rerun struct {
	Head string
	// Number is the pull request that the check run was made for, if it says.
	Number int
}

// A Comment is one on a pull request.
type Comment struct {
	ID     int64
	Number int
}
