package contract

import "slices"

// A Level is the gravity of a change, and the version bump that it needs.
type Level int

// The levels, in rising order.
const (
	None Level = iota
	Patch
	Minor
	Major
)

var levelNames = []string{"none", "patch", "minor", "major"}

func (l Level) String() string { return levelNames[l] }

// ParseLevel is the inverse of Level.String.
func ParseLevel(s string) (Level, bool) {
	i := slices.Index(levelNames, s)
	return Level(max(i, 0)), i >= 0
}

// A Direction is a set of the ways in which two versions can be compatible.
type Direction int

const (
	// Backward means that a reader of the new version can read all old data.
	Backward Direction = 1 << iota
	// Forward means that a reader of the old version can read all new data.
	Forward
	// Wire means that Protobuf's binary encoding is read alike by both versions.
	Wire
	// WireJSON means that its JSON encoding is too.
	WireJSON
	// Full is both backward and forward.
	Full = Backward | Forward
)

var directionNames = []string{"none", "backward", "forward", "full"}

func (d Direction) String() string {
	switch d {
	case Wire:
		return "wire"
	case WireJSON:
		return "wire_json"
	}
	return directionNames[d&Full]
}

// Each yields the single directions of a set.
func (d Direction) Each(yield func(Direction) bool) {
	for one := Backward; one <= d; one <<= 1 {
		if d&one != 0 && !yield(one) {
			return
		}
	}
}

// ParseDirection reads the name of a compatibility mode.
func ParseDirection(s string) (Direction, bool) {
	i := slices.Index(directionNames, s)
	return Direction(max(i, 0)), i >= 0
}

// An Evolution is a contract's own policy on how it may change.
type Evolution struct {
	Mode    Direction
	ModePos Position
	// Transitive extends the mode to all earlier releases of the major version.
	Transitive bool
	Rulings    []Ruling
	// Notice is how long ahead a break must be announced.
	Notice Range
}

// A Ruling declares the changes under one rule breaking or harmless.
type Ruling struct {
	Rule     string
	Breaking bool
	Pos      Position
}
