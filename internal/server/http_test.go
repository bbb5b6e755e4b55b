package server_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/countersign/countersign/internal/corpus"
	"github.com/countersign/countersign/internal/githubsim"
	"github.com/countersign/countersign/internal/server"
)

func (w *world) request(method, path, body string, header http.Header) int {
	w.Helper()
	r, err := http.NewRequestWithContext(w.Context(), method, w.server.URL()+path, strings.NewReader(body))
	if err != nil {
		w.Fatal(err)
	}
	r.Header = header
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		w.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestProbes(t *testing.T) {
	w := newWorld(t)
	for _, path := range []string{"/healthz", "/readyz"} {
		if status := w.request(http.MethodGet, path, "", nil); status != http.StatusOK {
			t.Errorf("%s: %d", path, status)
		}
	}
}

func TestBadSignatureDoesNothing(t *testing.T) {
	w := newWorld(t)
	w.hub.HoldWebhooks()
	p := w.open(oneBreak)
	held := w.hub.ReleaseWebhooks()
	opened := held[len(held)-1]
	calls := w.callsDuring(func() {
		if status := w.request(http.MethodPost, server.WebhookPath, string(opened.Body), http.Header{
			"X-Github-Event": {opened.Event}, "X-Github-Delivery": {opened.GUID}, "X-Hub-Signature-256": {"sha256=" + strings.Repeat("0", 64)},
		}); status != http.StatusUnauthorized {
			t.Errorf("got %d, want 401", status)
		}
	})
	if len(calls) > 0 {
		t.Errorf("made calls: %v", calls)
	}
	// The forgery has not used up the delivery's id.
	w.hub.Deliver(opened)
	w.expect(p, actionRequired)
}

func TestRealPayloads(t *testing.T) {
	names := corpus.Files(t, "github/webhooks/*.json")
	if names == nil {
		t.Skip(corpus.Variable + " is not set")
	}
	acted := strings.Fields(`check_run.rerequested check_suite.rerequested membership.removed
		pull_request.opened pull_request.reopened pull_request.synchronize pull_request.closed
		pull_request.ready_for_review pull_request.converted_to_draft pull_request_review.dismissed
		team.created team.edited team.deleted team.added_to_repository team.removed_from_repository
		installation.created installation.deleted installation.new_permissions_accepted installation.unsuspend
		installation_repositories.added installation_repositories.removed merge_group.checks_requested
		repository.created repository.renamed repository.transferred`)
	w := newWorld(t)
	// The payloads' installations are not the simulator's.
	w.failing("/access_tokens", http.StatusNotFound)
	for _, name := range names {
		body, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		id := strings.TrimSuffix(filepath.Base(name), ".json")
		event, _, _ := strings.Cut(id, ".")
		want := http.StatusOK
		if slices.Contains(acted, id) {
			want = http.StatusAccepted
		}
		if status := w.hub.Deliver(githubsim.Delivery{GUID: id, Event: event, Body: body}); status != want {
			t.Errorf("%s: got %d, want %d", id, status, want)
		}
	}
	w.settle()
	w.contains(w.logged(), "repository=Codertocat/Hello-World pull=2")
}

func TestSecretsStayOutOfTheLog(t *testing.T) {
	w := newWorld(t)
	secrets := []string{w.config.WebhookSecret, strings.Split(string(w.config.PrivateKey), "\n")[1]}
	w.hub.Observe(func(e githubsim.Exchange) {
		w.mu.Lock()
		defer w.mu.Unlock()
		secrets = append(secrets, strings.Fields(e.Request.Header.Get("Authorization"))[1])
	})
	mend := w.failing("/reviews", http.StatusUnauthorized)
	p := w.open(oneBreak)
	w.await("a failure", func() bool { return strings.Contains(w.logged(), "attempt=2") })
	mend()
	w.expect(p, actionRequired)
	log := w.logged()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, secret := range secrets {
		if strings.Contains(log, secret) {
			t.Errorf("the log holds %q", secret)
		}
	}
}

func TestSecondProcessIsRefused(t *testing.T) {
	w := newWorld(t)
	if _, err := server.Start(t.Context(), w.config); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("got %v", err)
	}
}
