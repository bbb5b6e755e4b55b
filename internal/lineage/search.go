package lineage

import (
	"math/big"
	"slices"
)

// A wanted is something that is defined in one of a project's files.
type wanted struct {
	project    *project
	kind, name string
}

// A searchResult is the file that defines what was wanted, or "", with the files that this depends on.
type searchResult struct {
	name   string
	inputs *big.Int
}

// search returns the first file that matches, trying the likely ones first, or "". dbt refuses a second definition of a name, so a
// result depends on the matching file alone. Without one it depends on them all.
func (l lookup) search(what wanted, names []string, isLikely func(string) bool, matches func(l lookup, name string) bool) string {
	if stored, isKnown := l.searches.Load(what); isKnown {
		known := stored.(searchResult)
		l.dependOnAll(known.inputs)
		return known.name
	}
	tried := l.aside()
	i := slices.IndexFunc(names, func(name string) bool { return isLikely(name) && matches(tried, name) })
	if i < 0 {
		i = slices.IndexFunc(names, func(name string) bool { return matches(tried, name) })
	}
	result := searchResult{inputs: tried.inputs}
	if i >= 0 {
		only := l.aside()
		only.dependOn(names[i])
		result = searchResult{names[i], only.inputs}
	}
	if l.err == nil && len(names) > 0 {
		l.searches.Store(what, result)
	}
	l.dependOnAll(result.inputs)
	return result.name
}

// A catalogue says which of a project's files of one sort may define each name.
type catalogue struct {
	byName map[string][]string
	// inputs has all those files.
	inputs *big.Int
}

// A shelf is a project's files of one sort.
type shelf struct {
	sort  string
	files []string
	// namesIn returns at least the names that a file defines.
	namesIn func(l lookup, file string) []string
}

// maxGuesses is the number of likely files that a search tries before it reads them all.
const maxGuesses = 16

// searchShelf is search for many files, of which it does not try each for each name.
func (l lookup) searchShelf(what wanted, s shelf, isLikely func(string) bool, matches func(l lookup, name string) bool) string {
	key := wanted{project: what.project, kind: s.sort}
	stored, isCatalogued := l.catalogues.Load(key)
	if !isCatalogued {
		if file := l.guess(s.files, isLikely, matches); file != "" {
			return file
		}
		made := l.aside().catalogueOf(s)
		if l.err != nil || len(s.files) == 0 {
			return ""
		}
		stored, _ = l.catalogues.LoadOrStore(key, made)
	}
	all := stored.(catalogue)
	file := l.search(what, all.byName[what.name], isLikely, matches)
	if file == "" {
		l.dependOnAll(all.inputs)
	}
	return file
}

// guess returns the first match among a few likely files, or "".
func (l lookup) guess(files []string, isLikely func(string) bool, matches func(l lookup, name string) bool) string {
	tries := 0
	for _, file := range files {
		if !isLikely(file) {
			continue
		}
		if tries++; tries > maxGuesses {
			break
		}
		if matches(l.aside(), file) {
			l.dependOn(file)
			return file
		}
	}
	return ""
}

func (l lookup) catalogueOf(s shelf) catalogue {
	all := catalogue{byName: map[string][]string{}, inputs: l.inputs}
	for _, file := range s.files {
		for _, name := range s.namesIn(l, file) {
			all.byName[name] = append(all.byName[name], file)
		}
	}
	return all
}
