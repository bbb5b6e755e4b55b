package gitrepo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/countersign/countersign/internal/tree"
)

const absentMode, linkMode, submoduleMode = "000000", "120000", "160000"

// Commit returns the files of a commit.
func (r *Repo) Commit(ctx context.Context, id string) (tree.Tree, error) {
	out, err := r.git(ctx, "ls-tree", "-r", "-l", "-z", "--full-tree", id)
	if err != nil {
		return nil, err
	}
	t := tree.Tree{}
	for entry := range strings.SplitSeq(out, "\x00") {
		info, path, _ := strings.Cut(entry, "\t")
		// mode, type, id and size
		if f := strings.Fields(info); len(f) == 4 && f[1] == "blob" {
			size, err := strconv.ParseInt(f[3], 10, 64)
			if err != nil {
				return nil, fmt.Errorf("git lacks the contents of %q in commit %s", path, id)
			}
			t[path] = tree.File{ID: f[2], Size: size, Link: f[0] == linkMode, Read: func() ([]byte, error) { return r.objects.read(f[2]) }}
		}
	}
	return t, nil
}

// WorkTree returns the files as they would be if everything that git does not
// ignore were committed now.
func (r *Repo) WorkTree(ctx context.Context) (tree.Tree, error) {
	t, listing := tree.Tree{}, []string{"ls-files", "-z", "--cached"}
	if head, ok := r.commit(ctx, "HEAD"); ok {
		var err error
		if t, err = r.Commit(ctx, head); err != nil {
			return nil, err
		}
		listing = []string{"diff", "-z", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules", head, "--"}
	}
	for _, args := range [][]string{listing, {"ls-files", "-z", "--others", "--exclude-standard"}} {
		out, err := r.git(ctx, args...)
		if err != nil {
			return nil, err
		}
		for path := range strings.SplitSeq(out, "\x00") {
			if file, ok := tree.OnDisk(r.Root, path); ok {
				t[path] = file
			} else {
				delete(t, path)
			}
		}
	}
	return t, nil
}

// An objectReader reads blobs through one git process, started on first use.
type objectReader struct {
	dir string

	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func (o *objectReader) start() error {
	cmd := exec.Command("git", "cat-file", "--batch")
	cmd.Dir = o.dir
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	o.cmd, o.in, o.out = cmd, in, bufio.NewReader(out)
	return nil
}

func (o *objectReader) read(id string) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cmd == nil {
		if err := o.start(); err != nil {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
	}
	if _, err := fmt.Fprintln(o.in, id); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, _ := o.out.ReadString('\n')
	var size int
	if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("git cat-file has no blob %s", id)
	}
	data := make([]byte, size+1) // a line end follows
	if _, err := io.ReadFull(o.out, data); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return data[:size], nil
}

func (o *objectReader) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cmd == nil {
		return nil
	}
	o.in.Close()
	return o.cmd.Wait()
}
