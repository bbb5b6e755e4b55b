package review

import (
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/format/document"
	"github.com/countersign/countersign/internal/tree"
)

func TestLargeCodeOwnersIsSkippedThoughGitListsNoSize(t *testing.T) {
	for _, size := range []int{3 << 20, document.MaxBytes} {
		data := []byte("* @a\n#" + strings.Repeat("x", size))
		file := tree.File{Read: func() ([]byte, error) { return data, document.CheckSize("CODEOWNERS", int64(len(data))) }}
		if rules, err := ReadCodeOwners(tree.Tree{"CODEOWNERS": file}); len(rules) > 0 || err != nil {
			t.Errorf("%d bytes: got %v, %v", len(data), rules, err)
		}
	}
}
