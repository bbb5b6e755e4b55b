package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"

	"github.com/countersign/countersign/internal/cache"
)

// A transport is an installation's way to the API. It has every answer that may
// change revalidated, which costs no quota, and notes what GitHub says of its limits.
type transport struct {
	app          *App
	installation int64
	next         http.RoundTripper
}

// A stored answer is one with an ETag.
type stored struct {
	header http.Header
	body   []byte
}

// immutable answers are kept in a smaller form, by those who ask for them.
var immutable = regexp.MustCompile(`/git/(blobs|trees)/|/(compare|tarball)/`)

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet || immutable.MatchString(r.URL.Path) {
		return t.send(r)
	}
	key := cache.Key{Installation: t.installation, Name: r.URL.RequestURI() + " " + r.Header.Get("Accept")}
	last, known := t.app.answers.Get(key)
	if known {
		r = r.Clone(r.Context())
		r.Header.Set("If-None-Match", last.header.Get("ETag"))
	}
	response, err := t.send(r)
	switch {
	case err != nil:
		return nil, err
	case known && response.StatusCode == http.StatusNotModified:
		response.Body.Close()
		response.StatusCode, response.Status = http.StatusOK, "200 OK"
		maps.Copy(response.Header, last.header)
	case response.StatusCode == http.StatusOK && response.Header.Get("ETag") != "":
		last = stored{header: http.Header{}}
		last.body, err = io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil {
			return nil, err
		}
		for _, name := range []string{"ETag", "Content-Type", "Link"} {
			last.header.Set(name, response.Header.Get(name))
		}
		// A further page can appear while a full one stays as it is.
		if strings.Contains(last.header.Get("Link"), `rel="next"`) || !isFullPage(r, last.body) {
			t.app.answers.Add(key, last, len(last.body))
		}
	default:
		return response, nil
	}
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(last.body)), int64(len(last.body))
	return response, nil
}

func isFullPage(r *http.Request, body []byte) bool {
	var items []struct{}
	return r.URL.Query().Has("per_page") && json.Unmarshal(body, &items) == nil && len(items) >= perPage
}

func (t transport) send(r *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(r)
	status := 0
	if err == nil {
		status = response.StatusCode
		t.noteQuota(response.Header)
	} else if token, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && token.Response != nil {
		status = token.Response.StatusCode
	}
	t.app.metrics.Calls.WithLabelValues(r.Method, strconv.Itoa(status)).Inc()
	return response, err
}

func (t transport) noteQuota(h http.Header) {
	remaining, err := strconv.Atoi(h.Get("X-RateLimit-Remaining"))
	if err != nil || t.installation == 0 {
		return
	}
	limit, _ := strconv.Atoi(h.Get("X-RateLimit-Limit"))
	reset, _ := strconv.ParseInt(h.Get("X-RateLimit-Reset"), 10, 64)
	t.app.metrics.Quota.WithLabelValues(strconv.FormatInt(t.installation, 10)).Set(float64(remaining))
	t.app.limits.update(t.installation, func(l *limits) {
		l.scarceUntil = time.Time{}
		if 2*remaining <= limit {
			l.scarceUntil = time.Unix(reset, 0)
		}
	})
}

// limits say until when an installation must not call at all, and until when
// half its quota is spent.
type limits struct{ blockedUntil, scarceUntil time.Time }

type limitsByInstallation struct {
	mu  sync.Mutex
	all map[int64]limits
}

func (m *limitsByInstallation) update(installation int64, edit func(*limits)) limits {
	m.mu.Lock()
	defer m.mu.Unlock()
	l := m.all[installation]
	edit(&l)
	m.all[installation] = l
	return l
}

// Wait returns how long an installation is to be left alone. Work in the
// background also waits while half the quota is spent.
func (a *App) Wait(installation int64, inBackground bool) time.Duration {
	l := a.limits.update(installation, func(*limits) {})
	wait := max(0, time.Until(l.blockedUntil))
	if inBackground {
		wait = max(wait, time.Until(l.scarceUntil))
	}
	return wait
}
