package contract

// A Consumer is one declaration, in a contract or in the policy, that somebody
// relies on a contract.
type Consumer struct {
	Name string
	Pos  Position
	// Owners are GitHub handles, or names that the policy maps to handles.
	Owners []string
	// OneOwner is set where those all name the same one, so that any handle will do.
	OneOwner bool
	// Fields are those in use. None means all.
	Fields []string
	// Version is a range of versions. None means any.
	Version string
	// Strict consumers are also asked when types or allowed values widen.
	Strict bool
	// Tolerates lists the rules that the consumer need not be asked about.
	Tolerates []string
}
