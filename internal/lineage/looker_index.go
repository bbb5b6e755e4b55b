package lineage

import (
	"math/big"
	"path"
	"strings"
	"sync"

	"github.com/countersign/countersign/internal/lineage/lookml"
)

// A lookMLIndex finds the file that defines a name, without a walk over all files for each name. The zero value is empty.
type lookMLIndex struct {
	// byStem has the files by their base names up to the first dot.
	byStem   map[string][]string
	stemOnce sync.Once

	sync.Mutex
	// first has the first file that has each definition, and all has every file of LookML. Both are made when they are first needed.
	first map[lookml.Definition]string
	all   *big.Int
}

// lookMLWith returns a file that has a definition, or nil. The result depends on that file alone or, without one, on them all.
func (l lookup) lookMLWith(what lookml.Definition) *lookml.File {
	if what.Kind == lookml.View {
		// A view mostly lies in the file of its name, and then no other needs to be read.
		for _, name := range l.lookMLNamed(what.Name) {
			if l.aside().lookML(name).HasView(what.Name) {
				return l.lookML(name)
			}
		}
	}
	first, all := l.lookMLDefinitions()
	if name, isDefined := first[what]; isDefined {
		return l.lookML(name)
	}
	l.dependOnAll(all)
	return nil
}

func (r *Reader) lookMLNamed(stem string) []string {
	index := &r.lookMLIndex
	index.stemOnce.Do(func() {
		index.byStem = map[string][]string{}
		for _, name := range r.lookMLNames() {
			own, _, _ := strings.Cut(path.Base(name), ".")
			index.byStem[own] = append(index.byStem[own], name)
		}
	})
	return index.byStem[stem]
}

func (l lookup) lookMLDefinitions() (first map[lookml.Definition]string, all *big.Int) {
	index := &l.lookMLIndex
	index.Lock()
	defer index.Unlock()
	if index.first != nil {
		return index.first, index.all
	}
	reading, first := l.aside(), map[lookml.Definition]string{}
	for _, name := range l.lookMLNames() {
		for _, definition := range reading.lookML(name).Definitions() {
			if first[definition] == "" {
				first[definition] = name
			}
		}
	}
	if l.err == nil {
		index.first, index.all = first, reading.inputs
	}
	return first, reading.inputs
}
