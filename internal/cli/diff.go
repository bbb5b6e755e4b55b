package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/data/input"
	"github.com/countersign/countersign/internal/discover"
	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/review"
	"github.com/countersign/countersign/internal/tree"
)

func newDiff() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Review two files, or two folders",
		Long: `Review the change from OLD to NEW. Two files are taken as versions of each other,
whatever their names. Two folders are taken as two states of a repository: a
contract may lie anywhere in them, and the policy is OLD's.
` + exitHelp,
		Example: `  countersign diff orders.yaml orders.new.yaml
  countersign diff <(git show main:orders.yaml) orders.yaml
  countersign diff before/ after/ --format json`,
		Args: takes(2, 2, "two files or two folders"),
		RunE: func(cmd *cobra.Command, args []string) error {
			a, err := compare(cmd.Context(), args[0], args[1], &o)
			if err != nil {
				return err
			}
			return o.finish(cmd, a)
		},
	}
	o.addAll(cmd)
	return cmd
}

func compare(ctx context.Context, before, after string, o *options) (*review.Assessment, error) {
	policyFile, err := o.policyFile()
	if err != nil {
		return nil, err
	}
	var folders int
	for _, name := range []string{before, after} {
		info, err := os.Stat(name)
		if err != nil {
			return nil, cannotOpen(name, err)
		}
		if info.IsDir() {
			folders++
		}
	}
	switch folders {
	case 1:
		return nil, errors.New("diff takes two files or two folders, not one of each")
	case 2:
		in := review.Input{Policy: policyFile, Anywhere: true, Now: time.Now()}
		in.Base, err = snapshot(before)
		if err != nil {
			return nil, err
		}
		in.Head, err = snapshot(after)
		if err != nil {
			return nil, err
		}
		in.MergeBase = in.Base
		return review.Assess(ctx, in)
	}
	oldRoot, newRoot := partingFolders(before, after)
	oldFile, err := readContract(before, oldRoot, unlessHolding(newRoot, before))
	if err != nil {
		return nil, err
	}
	newFile, err := readContract(after, newRoot, unlessHolding(oldRoot, after))
	if err != nil {
		return nil, err
	}
	return review.AssessFiles(ctx, oldFile, newFile, policyFile, time.Now())
}

// partingFolders returns the folders in which two paths are the same path, such
// as old and new for old/sales/a.yaml and new/sales/a.yaml.
func partingFolders(a, b string) (string, string) {
	a, b = filepath.Dir(a), filepath.Dir(b)
	for a != b && filepath.Base(a) == filepath.Base(b) && filepath.Base(a) != ".." {
		a, b = filepath.Dir(a), filepath.Dir(b)
	}
	return a, b
}

// unlessHolding returns a folder, or nothing if the folder holds the file called name.
func unlessHolding(folder, name string) string {
	if rel, err := filepath.Rel(folder, name); err == nil && filepath.IsLocal(rel) {
		return ""
	}
	return folder
}

// snapshot returns a folder as a tree in which the files that matter have ids.
func snapshot(dir string) (tree.Tree, error) {
	t, err := tree.Dir(dir)
	if err != nil {
		return nil, cannotOpen(dir, err)
	}
	for path, file := range t {
		isSample := input.FormatOf(path) != "" && !discover.Relevant(path)
		switch {
		case !review.MayRead(path):
		case file.Link || file.Size > document.MaxBytes:
			// These are never read, so their size has to stand for them.
			file.ID = fmt.Sprint("unread ", file.Size)
			t[path] = file
		case isSample:
			// Few data files are samples, so their contents are not kept, and it is no error yet if one cannot be read.
			if data, err := file.Read(); err == nil {
				file.ID = tree.Holding(data).ID
				t[path] = file
			}
		default:
			data, err := file.Read()
			if err != nil {
				return nil, cannotOpen(filepath.Join(dir, path), err)
			}
			t[path] = tree.Holding(data)
		}
	}
	return t, nil
}
