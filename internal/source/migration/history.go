package migration

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/source/schema"
	"github.com/countersign/countersign/internal/tree"
)

// Where Drizzle and Prisma keep their notes in a folder of migrations.
const (
	journalPath = "meta/_journal.json"
	lockPath    = "migration_lock.toml"
)

// A History is the SQL that makes a schema from an empty database.
type History struct {
	// Dialect is never schema.Portable, but it may be Foreign.
	Dialect schema.Dialect
	Scripts []schema.Script
	// Doubts are about the files that cannot be read, and about the migrations in code that run between the scripts.
	Doubts []schema.Doubt
}

// Load reads a folder of migrations, a changelog of Liquibase or a single file of SQL. The given dialect is taken where the files do not
// tell one. An error is a failed fetch or the end of the context.
func Load(ctx context.Context, files tree.Tree, name string, given schema.Dialect) (*History, error) {
	l := &loader{ctx: ctx, files: files, texts: map[string]string{}, isNoted: map[contract.Position]bool{}}
	var h *History
	switch _, isFile := files[name]; {
	case isFile && IsChangelog(name):
		h = l.history(DialectOfPath(name), given, func(dialect schema.Dialect) []string { return l.included(name, dialect) })
	case isFile:
		h = l.history(DialectOfPath(name), given, func(schema.Dialect) []string { return []string{name} })
	default:
		h = l.folder(name, given)
	}
	return h, l.err
}

// A loader reads each file once. After an error it reads no more.
type loader struct {
	ctx    context.Context
	files  tree.Tree
	texts  map[string]string
	doubts []schema.Doubt
	// isNoted has the places in changelogs that a doubt is about.
	isNoted map[contract.Position]bool
	err     error
}

// text returns no text for a file that is absent or cannot be read.
func (l *loader) text(name string) string {
	file, exists := l.files[name]
	if text, isRead := l.texts[name]; isRead || !exists {
		return text
	}
	if l.err = cmp.Or(l.err, l.ctx.Err()); l.err != nil {
		return ""
	}
	text, doubts, err := ReadText(name, file)
	l.texts[name], l.doubts, l.err = text, append(l.doubts, doubts...), err
	return text
}

// ReadText returns the text of a file or, if the file is at fault, a doubt. An error is a failed fetch.
func ReadText(name string, file tree.File) (string, []schema.Doubt, error) {
	data, err := document.Fetch(name, file)
	if problem, isFault := contract.AsProblem(err); isFault {
		return "", []schema.Doubt{faultOf(problem, name+file.ID)}, nil
	}
	return string(document.Decode(data)), nil, err
}

func faultOf(problem contract.Problem, text string) schema.Doubt {
	return schema.Doubt{Pos: problem.Pos, Reason: asClause(problem.Message), IsFault: true, Text: text, MayChangeAny: true}
}

// history settles the dialect, unless one is told, and reads the files that run on it.
func (l *loader) history(told, given schema.Dialect, namesFor func(schema.Dialect) []string) *History {
	scriptsFor := func(dialect schema.Dialect) []schema.Script {
		var scripts []schema.Script
		for _, name := range namesFor(dialect) {
			scripts = append(scripts, schema.Script{Path: name, Text: upPart(withMarkers(name, l.text(name)), dialect)})
		}
		return scripts
	}
	h := &History{Dialect: told}
	if told == schema.Portable {
		// The changesets of another database must not speak for the one that is given, nor those of all databases at once.
		h.Dialect = dialectOfScripts(scriptsFor(cmp.Or(given, schema.PostgreSQL)), given)
		if scripts := scriptsFor(h.Dialect); !slices.ContainsFunc(scripts, makesTable) {
			h.Dialect = dialectOfScripts(scriptsFor(schema.Portable), given)
		}
	}
	if h.Dialect == Foreign {
		return h
	}
	for _, script := range scriptsFor(h.Dialect) {
		filled, doubts := fillPlaceholders(script)
		h.Scripts, h.Doubts = append(h.Scripts, filled), append(h.Doubts, doubts...)
	}
	h.Doubts = append(h.Doubts, l.doubts...)
	return h
}

func makesTable(script schema.Script) bool {
	_, makes := dialectOfText(script.Text, schema.Portable)
	return makes
}

var provider = regexp.MustCompile(`(?m)^\s*provider\s*=\s*"(\w+)"`)

func (l *loader) folder(folder string, given schema.Dialect) *History {
	files, journal := filesOf(l.files, folder), l.document(path.Join(folder, journalPath))
	if journal.Get("entries") != nil {
		files = inJournalOrder(files, journal)
	} else {
		var unplaced []file
		files, unplaced = inOrder(files, func(f file) string { return l.text(f.path) })
		for _, f := range unplaced {
			l.doubtUnplaced(f)
		}
	}
	for _, name := range slices.Sorted(l.files.Below(folder)) {
		if path.Dir(name) == folder && standsAmongSQL(name) && IsInCode(name) {
			l.doubts = append(l.doubts, doubtOfTouching(name, l.text(name)))
		}
	}
	noted := cmp.Or(firstGroup(provider, l.text(path.Join(folder, lockPath))), journal.Get("dialect").Text())
	told := cmp.Or(databases[noted], dialectOfVariants(files, given), DialectOfPath(folder))
	return l.history(told, given, func(dialect schema.Dialect) []string {
		var names []string
		for _, f := range variantsFor(dialect, slices.Clone(files)) {
			names = append(names, f.path)
		}
		return names
	})
}

// doubtUnplaced notes what a file may take away, if it may be a migration that has no place among the others.
func (l *loader) doubtUnplaced(f file) {
	if hasWord(stem(f.path), "down", "rollback", "undo", "revert", "reset", "teardown", "clean", "all", "seed", "seeds", "schema", "test") {
		return
	}
	for _, d := range doubtsOfSQL(upPart(withMarkers(f.path, l.text(f.path)), schema.Portable), contract.Start(f.path)) {
		d.Reason, d.IsRawSQL = "the file has no number, so whether and when it runs is not known", false
		l.doubts = append(l.doubts, d)
	}
}

// document returns nil for a file of YAML or JSON that is absent or does not parse.
func (l *loader) document(name string) *document.Node {
	if _, exists := l.files[name]; !exists {
		return nil
	}
	parsed, err := document.Parse(name, []byte(l.text(name)))
	if problem, isFault := contract.AsProblem(err); isFault {
		l.doubts = append(l.doubts, faultOf(problem, l.text(name)))
	}
	if err != nil || len(parsed.Documents) == 0 {
		return nil
	}
	return parsed.Documents[0]
}

// inJournalOrder returns the files that Drizzle's journal lists.
func inJournalOrder(files []file, journal *document.Node) []file {
	byLabel := map[string]file{}
	for _, f := range files {
		byLabel[f.label] = f
	}
	var listed []file
	for _, entry := range journal.Get("entries").Items() {
		label := entry.Get("tag").Text() + ".sql"
		if f, exists := byLabel[label]; exists {
			listed = append(listed, f)
			delete(byLabel, label)
		}
	}
	return listed
}
