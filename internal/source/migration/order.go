package migration

// This file puts the files of a folder into the order in which their tool runs them.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// inOrder returns those of some files that run on an empty database, in order. Where no tool is known, the files that lack a number
// among those that have one are unplaced.
func inOrder(files []file, textOf func(file) string) (ordered, unplaced []file) {
	has := func(n naming) bool { return slices.ContainsFunc(files, func(f file) bool { return f.naming == n }) }
	says := func(marker string) bool {
		return slices.ContainsFunc(files, func(f file) bool { return strings.Contains(textOf(f), marker) })
	}
	if has(versioned) || has(baseline) || has(repeatable) && !has(numbered) {
		return inFlywayOrder(files), nil
	}
	if slices.ContainsFunc(files, func(f file) bool { return f.naming != unnumbered }) {
		// Only sql-migrate runs files without a number, after the others.
		isPlaced := func(f file) bool { return f.naming != unnumbered || strings.Contains(textOf(f), "+migrate Up") }
		unplaced = slices.DeleteFunc(slices.Clone(files), isPlaced)
		files = slices.DeleteFunc(files, func(f file) bool { return !isPlaced(f) })
	}
	if has(diesel) || has(prisma) {
		files = slices.DeleteFunc(files, func(f file) bool { return strings.Contains(f.label, "/") })
	}
	switch {
	case has(diesel):
		return sortedBy(files, func(f file) string { return f.version }), nil
	case has(prisma), says("migrate:up"), len(files) > 0 && strings.HasSuffix(files[0].folder, "supabase/migrations"):
		return sortedBy(files, func(f file) string { return f.label }), nil
	case has(paired), says("+goose"), says("+migrate"):
		return sortedBy(files, func(f file) string { return naturalKey(cmp.Or(f.version, f.label)) }), nil
	}
	return sortedBy(files, plainKey), unplaced
}

func inFlywayOrder(files []file) []file {
	var start string
	for _, f := range files {
		if f.naming == baseline {
			start = max(start, versionKey(f.version))
		}
	}
	// The latest baseline stands for all migrations up to its version.
	files = slices.DeleteFunc(files, func(f file) bool {
		version := versionKey(f.version)
		return !f.naming.isFlyway() || f.naming == baseline && version != start || f.naming == versioned && start != "" && version <= start
	})
	return sortedBy(files, func(f file) string {
		return fmt.Sprintf("%02d %s %s", f.naming, versionKey(f.version), strings.ReplaceAll(strings.TrimSuffix(f.label, ".sql"), "_", " "))
	})
}

func sortedBy(files []file, keyOf func(file) string) []file {
	keys := make(map[string]string, len(files))
	for _, f := range files {
		keys[f.path] = keyOf(f)
	}
	slices.SortStableFunc(files, func(a, b file) int { return strings.Compare(keys[a.path], keys[b.path]) })
	return files
}

var (
	digits        = regexp.MustCompile(`\d+`)
	trailingZeros = regexp.MustCompile(`([._]0+)+$`)
	leadingDate   = regexp.MustCompile(`^20\d\d[01]\d[0-3]\d`)
)

// naturalKey returns a text that sorts as a name does when each of its numbers counts by its value.
func naturalKey(name string) string {
	return digits.ReplaceAllStringFunc(name, func(number string) string {
		number = strings.TrimLeft(number, "0")
		return fmt.Sprintf("%03d%s", len(number), number)
	})
}

// versionKey sorts Flyway's versions part by part. 1, 1.0 and 01_0 are the same.
func versionKey(version string) string {
	return naturalKey(strings.ReplaceAll(trailingZeros.ReplaceAllString(version, ""), "_", "."))
}

// plainKey sorts files that no tool is known for as their authors would: a date with a time stands among the dates without one.
func plainKey(f file) string {
	label := strings.TrimSuffix(strings.ToLower(f.label), ".sql")
	if date := leadingDate.FindString(label); date != "" {
		return naturalKey(date) + " " + naturalKey(strings.TrimLeft(label[len(date):], "_-"))
	}
	// The end of a version sorts before its further parts: 1_x comes before 1.1_x.
	return naturalKey(strings.NewReplacer("_", " ", "-", " ", "/", " ").Replace(strings.TrimPrefix(label, "v")))
}
