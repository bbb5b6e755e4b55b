package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// OnDisk returns the file at a slash-separated path below the folder root, and
// false if there is none. Nothing outside root is read, even through a link.
func OnDisk(root, path string) (File, bool) {
	name := filepath.FromSlash(path)
	info, err := os.Lstat(filepath.Join(root, name))
	switch {
	case errors.Is(err, fs.ErrPermission):
		return File{Read: func() ([]byte, error) { return nil, err }}, true
	case err != nil || !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink:
		return File{}, false
	}
	return File{
		Size: info.Size(),
		Link: !info.Mode().IsRegular(),
		Read: func() ([]byte, error) {
			dir, err := os.OpenRoot(root)
			if err != nil {
				return nil, err
			}
			defer dir.Close()
			return dir.ReadFile(name)
		},
	}, true
}

// Dir lists the files below a folder, but for git's own. They have no ids.
func Dir(root string) (Tree, error) {
	t := Tree{}
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		}
		if file, ok := OnDisk(root, path); ok {
			t[path] = file
		}
		return nil
	})
	return t, err
}
