package server_test

// Random histories, whose checks are held to the rules. A seed fixes what people do
// and what becomes of the webhooks; how that interleaves with the server is left to chance.

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign/countersign/internal/githubsim"
	"github.com/countersign/countersign/internal/policy"
	"github.com/countersign/countersign/internal/store/storetest"
)

var histories = flag.Int("histories", 8, "how many histories TestSimulation plays")

func TestSimulation(t *testing.T) {
	var mu sync.Mutex
	total := map[string]int{}
	t.Cleanup(func() { t.Log(total) })
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := newSimulation(t, seed)
			for range 8 {
				s.episode()
			}
			mu.Lock()
			defer mu.Unlock()
			for what, n := range s.tally {
				total[what] += n
			}
		})
	}
}

type simulation struct {
	*world
	random  *rand.Rand
	tip     snapshot
	edits   int
	members []string
	pulls   []*simulatedPull
	// earned are the commits that have deserved a pass at some time in this episode.
	earned map[string]bool
	// passed are those that were given one, under the world's lock.
	passed []string
	tally  map[string]int
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	s := &simulation{random: rand.New(rand.NewPCG(seed, 0)), members: []string{"finance-lead", "controller"}, tally: map[string]int{}}
	initial := files{policy.Path: simulatedPolicy}
	for i := range s.tip {
		s.tip[i] = table{major: 1, columns: columnNames[:3]}
		maps.Copy(initial, s.tip.file(i))
	}
	s.world = newScene(t, initial)
	s.unheard(func() {
		for _, login := range []string{"controller", "analyst", "scientist"} {
			s.repo.Grant(s.hub.User(login), "read")
		}
		for _, login := range []string{"controller", "auditor"} {
			s.finance.Add(s.hub.User(login))
		}
	})
	s.hub.Observe(func(e githubsim.Exchange) {
		var run struct {
			Conclusion string
			Head       string `json:"head_sha"`
		}
		if matches(e.Request, "POST /repos/acme/shop/check-runs") && json.Unmarshal(e.RequestBody, &run) == nil && run.Conclusion == success {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.passed = append(s.passed, run.Head)
		}
	})
	s.begin()
	if storetest.IsPostgres() {
		second := s.replica()
		t.Cleanup(func() { s.shutDown(t.Context(), second) })
	}
	return s
}

func (s *simulation) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func pick[T any](s *simulation, items []T) T { return items[s.random.IntN(len(items))] }

func (s *simulation) note(what string, details ...any) {
	s.tally[what]++
	fmt.Fprintln(s.world, append([]any{"==", what}, details...)...)
}

// An episode is some steps while things go wrong. Then they are put right, and the checks compared.
func (s *simulation) episode() {
	s.earned = map[string]bool{}
	s.noteEarned()
	mend := func() {}
	if s.oneIn(2) {
		mend = s.hub.Intercept(s.faults())
	}
	var late []githubsim.Delivery
	var missed bool
	for range 1 + s.random.IntN(7) {
		s.ahead.Add(int64(2 * time.Second))
		fate := pick(s, []string{"webhook on time", "webhook on time", "webhook on time", "webhook late", "webhook late", "webhook repeated"})
		if s.oneIn(12) {
			fate, missed = pick(s, []string{"webhook failed", "webhook never sent"}), true
		}
		sent := s.unheard(func() { s.step(fate != "webhook never sent") })
		s.noteEarned()
		for _, d := range sent {
			s.note(fate, d.Event, d.GUID)
			switch fate {
			case "webhook failed":
				s.hub.FailDelivery(d)
			case "webhook late":
				late = append(late, d)
			case "webhook repeated":
				late = append(late, d)
				fallthrough
			case "webhook on time":
				s.hub.Deliver(d)
			}
		}
		s.disturb()
	}
	s.random.Shuffle(len(late), func(i, j int) { late[i], late[j] = late[j], late[i] })
	s.deliver(late)
	mend()
	for _, p := range s.pulls {
		p.catchUp()
	}
	// A start brings the recovery that would otherwise come within the hour.
	if missed {
		s.restart(func() {})
	}
	s.verify()
}

// disturb also lets the server get some way into its work.
func (s *simulation) disturb() {
	s.mu.Lock()
	wanted := len(s.calls) + s.random.IntN(10)
	s.mu.Unlock()
	s.await("some calls", func() bool {
		s.mu.Lock()
		calls := len(s.calls)
		s.mu.Unlock()
		idle, _ := s.server.Idle(s.Context())
		return calls >= wanted || idle
	})
	switch s.random.IntN(30) {
	case 0, 1:
		s.note("restart")
		s.interrupt()
		s.start()
	case 2:
		s.note("tokens expired")
		s.hub.ExpireTokens()
	}
}

// faults spoils one in eight calls, and no more than ten.
func (s *simulation) faults() func(http.ResponseWriter, *http.Request) bool {
	var mu sync.Mutex
	random, left := rand.New(rand.NewPCG(s.random.Uint64(), 0)), 10
	return func(w http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		kind := random.IntN(8 * 40)
		spoiled := kind < 40 && left > 0
		if spoiled {
			left--
		}
		mu.Unlock()
		switch {
		case !spoiled:
			return false
		case kind == 0:
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case kind < 15:
			w.WriteHeader(http.StatusBadGateway)
		case kind < 25:
			panic(http.ErrAbortHandler)
		default:
			s.hub.Answer(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusGatewayTimeout)
		}
		return true
	}
}

func (s *simulation) conclusion(p *simulatedPull, at proposal) string {
	return at.conclusion(s.tip, p.author, s.members, p.opinions)
}

func (s *simulation) noteEarned() {
	for _, p := range s.pulls {
		for _, at := range []proposal{p.proposal, p.lagging} {
			if p.isOpen && at.commit != "" && s.conclusion(p, at) == success {
				s.earned[at.commit] = true
			}
		}
	}
}

func (s *simulation) verify() {
	s.settle()
	s.mu.Lock()
	passed := s.passed
	s.passed = nil
	s.mu.Unlock()
	for _, commit := range passed {
		if s.tally["passes published"]++; !s.earned[commit] {
			s.Fatalf("%s was passed, and has not earned it: %+v", commit, s.repo.CheckRuns(commit))
		}
	}
	for _, p := range s.pulls {
		if !p.isOpen {
			continue
		}
		want := s.conclusion(p, p.proposal)
		s.note("settled as "+want, p.Number, fmt.Sprintf("%+v against %+v", p.proposal, s.tip))
		s.expect(p.Pull, want)
		reports := slices.DeleteFunc(p.Comments(), func(c githubsim.Comment) bool { return !strings.HasSuffix(c.Author, "[bot]") })
		if len(reports) > 1 {
			s.Fatalf("#%d has %d reports", p.Number, len(reports))
		}
	}
}
