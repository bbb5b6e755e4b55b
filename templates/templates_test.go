package templates_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/countersign/countersign/templates"
)

func TestManifestIsACopyOfAppYML(t *testing.T) {
	original, err := os.ReadFile("../app.yml")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(original, templates.Manifest) {
		t.Error("templates/app.yml differs from app.yml; copy it over")
	}
}
