package python

// This file reads what surrounds a Django model: its app, the project's settings, and the models that it names in strings.

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign/countersign/internal/source/python/syntax"
	"github.com/countersign/countersign/internal/source/schema"
)

// djangoState is what a reader remembers of a Django project.
type djangoState struct {
	hasModels bool
	// settings are the files of the settings, the likeliest first. They are nil until they are looked for.
	settings []string
	// automaticKeys has, for the folder of an app, the field that its models get as id.
	automaticKeys map[string]value
	fields        map[*class][]field
	keyTypes      map[*class]string
}

func newDjangoState() djangoState {
	return djangoState{automaticKeys: map[string]value{}, fields: map[*class][]field{}, keyTypes: map[*class]string{}}
}

// settingsFiles returns the settings that lie nearest to the source.
func (r *reader) settingsFiles() []string {
	if r.django.settings != nil {
		return r.django.settings
	}
	r.django.settings = []string{}
	for _, stem := range nearestFirst(r.byName["settings"], r.source) {
		if isForeign(stem) || hasAny(foldersOf(stem), userNames) {
			continue
		}
		for _, name := range []string{"", "/base", "/common", "/defaults", "/default", "/settings", "/__init__", "/production", "/prod"} {
			if r.has(stem + name + ".py") {
				r.django.settings = append(r.django.settings, stem+name+".py")
			}
		}
	}
	// An app may have a module of that name for options of its own. The project's lies beside its wsgi.py or asgi.py.
	isOfProject := func(file string) bool {
		folder := strings.TrimSuffix(path.Dir(file), "/settings")
		return r.has(path.Join(folder, "wsgi.py")) || r.has(path.Join(folder, "asgi.py"))
	}
	if slices.ContainsFunc(r.django.settings, isOfProject) {
		r.django.settings = slices.DeleteFunc(r.django.settings, func(file string) bool { return !isOfProject(file) })
	}
	const most = 4
	r.django.settings = r.django.settings[:min(len(r.django.settings), most)]
	return r.django.settings
}

// setting returns one of the project's settings, which may also stand in a class as django-configurations has them.
func (r *reader) setting(name string) value {
	for _, file := range r.settingsFiles() {
		s := r.load(file)
		if index, isBound := s.lastBinding(name, len(s.body)); isBound {
			return r.bound(s, index)
		}
		for _, at := range r.definitions(s) {
			if at.statement().Kind != syntax.Class {
				continue
			}
			if c := r.bound(s, at.index).class; c != nil && r.own(c, name).isSet() {
				return r.own(c, name)
			}
		}
	}
	for _, file := range r.settingsFiles() {
		if found := r.starred(r.load(file), name, map[*scope]bool{}); found.isSet() && found.kind != symbolKind {
			return found
		}
	}
	if name == "AUTH_USER_MODEL" {
		return textValue("auth.User")
	}
	return absent
}

var (
	commentLine = regexp.MustCompile(`(?m)^\s*#.*$`)
	// engines are in the order in which they count, since settings often have SQLite for development beside the real database.
	engines = []struct {
		dialect schema.Dialect
		pattern *regexp.Regexp
	}{
		{schema.PostgreSQL, regexp.MustCompile(`backends\.post|postgres(ql)?://`)},
		{schema.MySQL, regexp.MustCompile(`backends\.mysql|mysql://`)},
		{schema.PostgreSQL, regexp.MustCompile(`(?i)database_url|env\.db|["']ENGINE["']: *[^"' ]`)},
		{schema.SQLite, regexp.MustCompile(`backends\.(sqlite3|spatialite)`)},
	}
)

// djangoDialect returns the database that the settings name, if there are any models.
func (r *reader) djangoDialect() schema.Dialect {
	if !r.django.hasModels {
		return schema.Portable
	}
	best := len(engines)
	for _, file := range r.settingsFiles() {
		code := commentLine.ReplaceAllString(r.load(file).module.text, "")
		for i, engine := range engines[:best] {
			if engine.pattern.MatchString(code) {
				best = min(best, i)
			}
		}
		if best == 0 {
			break
		}
	}
	if best == len(engines) {
		return schema.Portable
	}
	return engines[best].dialect
}

// appOf returns the folder of the app that a file belongs to.
func (r *reader) appOf(file string) string {
	for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
		if r.has(folder+"/apps.py") && path.Base(folder) != "models" || r.stems[folder+"/migrations"] || r.stems[folder+"/models"] {
			return folder
		}
	}
	return path.Dir(file)
}

// appOption returns an attribute of an app's configuration.
func (r *reader) appOption(app, name string) value {
	s := r.load(path.Join(app, "apps.py"))
	for _, at := range r.definitions(s) {
		if at.statement().Kind != syntax.Class {
			continue
		}
		if c := r.bound(s, at.index).class; c != nil && r.find(c, name).isSet() {
			return r.find(c, name)
		}
	}
	return absent
}

func (r *reader) labelOfApp(app string) value {
	return r.appOption(app, "label").or(textValue(path.Base(app)))
}

func (r *reader) labelOf(c *class) value {
	if label := r.metaOption(c, "app_label"); label.isSet() {
		return label
	}
	return r.labelOfApp(r.appOf(c.at.module.path))
}

var bigAutomaticKey = regexp.MustCompile(`BigAutoField\(\s*auto_created|Generated by Django [6-9]`)

// automaticKey returns the class of the field that the models of a file get as id.
func (r *reader) automaticKey(file string) value {
	if file == "" {
		return symbolValue("django.db.models.AutoField")
	}
	app := r.appOf(file)
	if key, isKnown := r.django.automaticKeys[app]; isKnown {
		return key
	}
	name := r.appOption(app, "default_auto_field")
	if !name.isSet() {
		name = r.setting("DEFAULT_AUTO_FIELD")
	}
	// Django's own default has changed with version 6. The app's first migration shows which one holds.
	if !name.isSet() {
		name = textValue("django.db.models.AutoField")
		if bigAutomaticKey.MatchString(r.fetch(path.Join(app, "migrations/0001_initial.py")).text) {
			name = textValue("django.db.models.BigAutoField")
		}
	}
	var key value
	if dot := strings.LastIndexByte(name.asText(), '.'); dot > 0 {
		key = r.attribute(r.importModule(file, name.text[:dot]), name.text[dot+1:])
	}
	r.django.automaticKeys[app] = key
	return key
}

// relatedModel returns the model that a relation of another one leads to, or nil.
func (r *reader) relatedModel(from *class, target value) *class {
	if target.kind != textKind {
		return target.class
	}
	if target.text == "self" {
		return from
	}
	label, name, hasLabel := strings.Cut(target.text, ".")
	if !hasLabel {
		name = label
		if near := r.lookup(from.at.end(), name).class; near != nil || from.at.module.path == "" {
			return near
		}
		return r.modelOfApp(r.appOf(from.at.module.path), name)
	}
	for _, app := range r.appsCalled(label, from.at.module.path) {
		if c := r.modelOfApp(app, name); c != nil {
			return c
		}
	}
	if slices.Contains([]string{"auth", "contenttypes", "sites", "sessions"}, label) {
		return r.modelOfOutline(name)
	}
	return r.modelOfRelabelledApp(label, name, from.at.module.path)
}

func (r *reader) modelOfOutline(name string) *class {
	for _, s := range outlines()["django"].Body {
		if strings.EqualFold(s.Name, name) {
			return r.libraryMember(symbolValue("django"), s.Name).class
		}
	}
	return nil
}

func (r *reader) appsCalled(label, from string) []string {
	return slices.DeleteFunc(nearestFirst(r.byName[label], from), func(app string) bool { return !r.stems[app+"/models"] })
}

// modelOfRelabelledApp looks into the apps whose folders are not called as their labels, those first whose names are a part of it.
func (r *reader) modelOfRelabelledApp(label, name, from string) *class {
	if !r.spend(len(r.byName["apps"])) {
		return nil
	}
	for _, stem := range nearestFirst(r.byName["apps"], from) {
		app := path.Dir(stem)
		isAlike := strings.Contains(label, path.Base(app)) || strings.Contains(path.Base(app), label) || app == r.appOf(from)
		if isAlike && r.labelOfApp(app).text == label {
			return r.modelOfApp(app, name)
		}
	}
	return nil
}

// modelOfApp finds a model by its name in any letter case.
func (r *reader) modelOfApp(app, name string) *class {
	stem := path.Join(app, "models")
	file := r.fileOf(stem)
	if exported := r.moduleMember(stem, name).class; exported != nil {
		return exported
	}
	files := []string{file}
	if file != stem+".py" && r.spend(len(r.files)/scanStep) {
		files = likeliestFirst(r.filesOf(stem), name)
	}
	for _, file := range files {
		s := r.load(file)
		r.spend(len(s.body) / scanStep)
		for i, statement := range s.body {
			if statement.Kind == syntax.Class && strings.EqualFold(statement.Name, name) {
				return r.bound(s, i).class
			}
		}
	}
	return nil
}

// likeliestFirst puts the files that are called like a class or a table ahead of the others.
func likeliestFirst(files []string, name string) []string {
	rank := func(file string) int {
		if isCalledLike(file, name) || isCalledLike(path.Dir(file), name) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return files
}
