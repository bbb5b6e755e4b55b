package contract

import (
	"cmp"
	"errors"
	"fmt"
)

// A Position is a place in a file. Lines and columns start at 1.
type Position struct {
	Path         string
	Line, Column int
}

// Or returns p, or fallback if p is no place.
func (p Position) Or(fallback Position) Position {
	if p.Line == 0 {
		return fallback
	}
	return p
}

// Start returns the first position of a file.
func Start(path string) Position { return Position{Path: path, Line: 1, Column: 1} }

// A Text is a string and the place where it stands.
type Text struct {
	Value string
	Pos   Position
}

// A Problem is something wrong with a file or with a pull request.
type Problem struct {
	Code Code
	// Warning marks a problem that blocks nothing.
	Warning bool
	Pos     Position
	// Message gives the cause and Remedy the way out, each as a sentence in
	// which users' text has gone through Quote.
	Message, Remedy string
	// Key identifies the problem in stored waivers, and is never shown. It is empty as long as Message has the wording with which
	// the problem was first released. To reword a message, move the old text here.
	Key string
}

// Identity returns the text that tells the problem from others with its code. It does not change when the problem is reworded.
func (p Problem) Identity() string { return cmp.Or(p.Key, p.Message) }

// Between returns the problem with further text before and after its message. That text is part of its identity.
func (p Problem) Between(before, after string) Problem {
	p.Message = before + p.Message + after
	if p.Key != "" {
		p.Key = before + p.Key + after
	}
	return p
}

// Error lets a problem that stops the reading of a file travel as an error.
func (p *Problem) Error() string {
	return fmt.Sprintf("%s:%d: %s %s", Printable(p.Pos.Path), p.Pos.Line, p.Message, p.Remedy)
}

// A Code identifies a sort of problem. Codes are part of the JSON output.
type Code string

// The sorts of problem.
const (
	SyntaxError        Code = "syntax-error"
	LimitExceeded      Code = "limit-exceeded"
	UnreadableFile     Code = "unreadable-file"
	DuplicateKey       Code = "duplicate-key"
	DuplicateName      Code = "duplicate-name"
	MisspeltKey        Code = "misspelt-key"
	ImpossibleBounds   Code = "impossible-bounds"
	InvalidValue       Code = "invalid-value"
	DanglingReference  Code = "dangling-reference"
	Unsupported        Code = "unsupported"
	NotAContract       Code = "not-a-contract"
	NoFields           Code = "no-fields"
	InvalidPolicy      Code = "invalid-policy"
	UnknownContract    Code = "unknown-contract"
	UnknownField       Code = "unknown-field"
	UnknownOwner       Code = "unknown-owner"
	MovedOnBase        Code = "moved-on-base"
	ConsumerLeftBehind Code = "consumer-left-behind"
	VersionNotBumped   Code = "version-not-bumped"
	VersionLowered     Code = "version-lowered"
	VersionRemoved     Code = "version-removed"
	VersionInvalid     Code = "version-invalid"
	BreakInPlace       Code = "break-in-place"
	Incompatible       Code = "incompatible"
	UnknownRepository  Code = "unknown-repository"
	UnreadRepository   Code = "unread-repository"
	UnknownVersion     Code = "unknown-version"
	RemovedTooEarly    Code = "removed-too-early"
	NoHistory          Code = "no-history"
	ChangelogMissing   Code = "changelog-missing"
	OwnerMissing       Code = "owner-missing"
	InvalidExample     Code = "invalid-example"
	UnresolvedModel    Code = "unresolved-model"
	SourceDrift        Code = "source-drift"
	AmbiguousSource    Code = "ambiguous-source"
	UnknownSource      Code = "unknown-source"
	InvalidSample      Code = "invalid-sample"
)

// AsProblem returns the problem in an error's chain, if there is any.
func AsProblem(err error) (Problem, bool) {
	var p *Problem
	if errors.As(err, &p) {
		return *p, true
	}
	return Problem{}, false
}
