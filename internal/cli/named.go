package cli

import (
	"os"
	"path/filepath"

	"github.com/countersign/countersign/internal/catalog"
	"github.com/countersign/countersign/internal/tree"
)

// readContract reads a file named on the command line, which is meant as a contract.
func readContract(name, fallbackRoot string) (*catalog.File, error) {
	file, err := readNamed(name)
	if err != nil {
		return nil, err
	}
	f, err := readAround(name, file, fallbackRoot)
	if err != nil {
		return nil, err
	}
	f.Plausible = true
	return f, nil
}

// readAround reads the file called name. Its references may lead anywhere in its
// git repository or, without one, in the folder fallbackRoot.
func readAround(name string, file tree.File, fallbackRoot string) (*catalog.File, error) {
	root, err := filepath.Abs(fallbackRoot)
	if err != nil {
		return nil, err
	}
	if top, ok := repositoryOf(name); ok {
		root = top
	}
	path := filepath.ToSlash(filepath.Clean(name))
	return catalog.Read(neighbourhood{root: root, path: path, file: file}, path)
}

// repositoryOf returns the top of the git work tree that a path lies in.
func repositoryOf(name string) (string, bool) {
	dir, err := filepath.Abs(name)
	for err == nil {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return "", false
}

// A neighbourhood is a named file and the files below root, under paths as the
// user would type them.
type neighbourhood struct {
	root, path string
	file       tree.File
}

func (n neighbourhood) below(path string) (string, bool) {
	abs, err := filepath.Abs(filepath.FromSlash(path))
	if err != nil {
		return "", false
	}
	rel, err := filepath.Rel(n.root, abs)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

func (n neighbourhood) Covers(path string) bool {
	_, ok := n.below(path)
	return ok
}

func (n neighbourhood) Find(path string) (tree.File, bool) {
	if path == n.path {
		return n.file, true
	}
	if rel, ok := n.below(path); ok {
		return tree.OnDisk(n.root, rel)
	}
	return tree.File{}, false
}
