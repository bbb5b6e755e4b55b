package postgres

import "slices"

// A journal has a way to undo each change of the catalog, for ROLLBACK and for the branches of a block that are only tried.
// So whatever is in the catalog is changed only through the functions of this file.
type journal struct{ undos []func() }

func (j *journal) mark() int { return len(j.undos) }

func (j *journal) undoTo(mark int) {
	for len(j.undos) > mark {
		last := len(j.undos) - 1
		j.undos[last]()
		j.undos = j.undos[:last]
	}
}

func set[T any](d *database, field *T, value T) {
	old := *field
	d.undos = append(d.undos, func() { *field = old })
	*field = value
}

func add[T any](d *database, list *[]T, item T) { set(d, list, append(*list, item)) }

func remove[T comparable](d *database, list *[]T, item T) {
	set(d, list, slices.DeleteFunc(slices.Clone(*list), func(other T) bool { return other == item }))
}

// put sets an entry of a map in which the zero value means that there is none.
func put[K comparable, V any](d *database, m map[K]V, key K, value V) {
	old := m[key]
	d.undos = append(d.undos, func() { m[key] = old })
	m[key] = value
}
