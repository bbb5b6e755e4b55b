// Package server wires the app together: HTTP, the database and the queue.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/countersign/countersign/internal/github"
	"github.com/countersign/countersign/internal/metrics"
	"github.com/countersign/countersign/internal/store"
	"github.com/countersign/countersign/internal/worker"
)

// WebhookPath is where GitHub delivers events.
const WebhookPath = "/webhooks/github"

// A Config holds the settings. Errors name them by their variables.
type Config struct {
	Listen string
	AppID  int64
	// WebhookSecrets returns the secret, and then any that is still accepted beside it.
	WebhookSecrets func() []string
	// PrivateKey is PEM text.
	PrivateKey []byte
	GitHubURL  string
	Database   string
	Log        *slog.Logger
	// These are those of worker.Config.
	RetryDelay, RecoveryInterval time.Duration
	MaxAttempts                  int
	Now                          func() time.Time
}

// A Server is the running app.
type Server struct {
	address net.Addr
	http    *http.Server
	queue   *worker.Queue
	store   *store.Store
	failed  chan error
}

func (c Config) app(m *metrics.Metrics) (*github.App, error) {
	if c.WebhookSecrets()[0] == "" {
		return nil, errors.New("COUNTERSIGN_WEBHOOK_SECRET is empty, so anyone could forge an event; set it to the app's webhook secret")
	}
	key, err := github.ParsePrivateKey(c.PrivateKey)
	if err != nil {
		return nil, fmt.Errorf("COUNTERSIGN_PRIVATE_KEY or COUNTERSIGN_PRIVATE_KEY_FILE: %w", err)
	}
	root, err := github.ParseRoot(c.GitHubURL)
	if err != nil {
		return nil, fmt.Errorf("COUNTERSIGN_GITHUB_URL: %w", err)
	}
	return github.NewApp(c.AppID, key, root, m), nil
}

// Start returns a server that is listening and working. It must be shut down.
func Start(ctx context.Context, c Config) (_ *Server, err error) {
	m := metrics.New()
	app, err := c.app(m)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf("COUNTERSIGN_LISTEN: %w", err)
	}
	s := &Server{address: listener.Addr(), failed: make(chan error, 1)}
	if s.store, err = store.Open(ctx, c.Database); err != nil {
		return nil, errors.Join(fmt.Errorf("COUNTERSIGN_DATABASE: %w", err), listener.Close())
	}
	s.queue, err = worker.New(worker.Config{
		Store: s.store, App: app, Log: c.Log, Metrics: m,
		RetryDelay: c.RetryDelay, RecoveryInterval: c.RecoveryInterval, MaxAttempts: c.MaxAttempts, Now: c.Now,
	})
	if err == nil {
		err = s.queue.Start(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, s.store.Close(), listener.Close())
	}
	s.http = &http.Server{
		Handler:           s.routes(c, m),
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      time.Minute,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(c.Log.Handler(), slog.LevelWarn),
	}
	go func() { s.failed <- s.http.Serve(listener) }()
	return s, nil
}

// URL returns the address at which the server listens.
func (s *Server) URL() string { return "http://" + s.address.String() }

// Failed delivers the error with which the server has stopped listening.
func (s *Server) Failed() <-chan error { return s.failed }

// Idle reports whether every event received has been worked through.
func (s *Server) Idle(ctx context.Context) (bool, error) { return s.queue.Idle(ctx) }

// Settle returns once it is idle.
func (s *Server) Settle(ctx context.Context) error {
	tick := time.NewTicker(5 * time.Millisecond)
	defer tick.Stop()
	for {
		if idle, err := s.Idle(ctx); idle || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tick.C:
		}
	}
}

// Shutdown stops taking events, and lets running reviews finish until ctx ends.
// What is left is taken up by the next Start.
func (s *Server) Shutdown(ctx context.Context) error {
	if s.http.Shutdown(ctx) != nil {
		s.http.Close()
	}
	return errors.Join(s.queue.Stop(ctx), s.store.Close())
}
