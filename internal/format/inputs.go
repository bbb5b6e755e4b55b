package format

import (
	"strings"

	"github.com/countersign/countersign/internal/tree"
)

// Inputs are the other files that the reading of one file depended on. A change to any of them can change its contracts.
type Inputs struct {
	// Paths holds absent files too, since one that appears can change the result.
	Paths    map[string]bool
	Searches map[Search]bool
}

// A Search stands for all files below a folder whose paths end in a suffix. Its JSON is stored in the database.
type Search struct {
	Folder string `json:"folder"`
	Suffix string `json:"suffix"`
}

// Finds reports whether the search would find a file at that path.
func (s Search) Finds(name string) bool {
	return strings.HasSuffix("/"+strings.ToLower(name), strings.ToLower(s.Suffix)) && tree.IsBelow(name, s.Folder)
}

// Include reports whether a path is one of the inputs, by name or through a search.
func (in Inputs) Include(name string) bool {
	if in.Paths[name] {
		return true
	}
	for s := range in.Searches {
		if s.Finds(name) {
			return true
		}
	}
	return false
}

// Add merges other into the inputs.
func (in *Inputs) Add(other Inputs) {
	for name := range other.Paths {
		in.addPath(name)
	}
	for s := range other.Searches {
		in.addSearch(s)
	}
}

func (in *Inputs) addPath(name string) {
	if in.Paths == nil {
		in.Paths = map[string]bool{}
	}
	in.Paths[name] = true
}

func (in *Inputs) addSearch(s Search) {
	if in.Searches == nil {
		in.Searches = map[Search]bool{}
	}
	in.Searches[s] = true
}
