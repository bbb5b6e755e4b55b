package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/countersign/countersign/internal/server"
)

// shutdownGrace is how long running reviews may take after a signal. It ends
// before the ten seconds after which Docker kills a container.
const shutdownGrace = 8 * time.Second

type serveSettings struct {
	listen, appID, keyFile, secretFile, previousFile, githubURL, database, logLevel string
}

func newServe() *cobra.Command {
	var s serveSettings
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the GitHub App",
		Long: `Run the GitHub App. It takes webhooks at POST /webhooks/github, and answers GET
/healthz, /readyz and /metrics. It logs JSON to standard error.

Each flag can also be set by the variable named with it. Secrets are never
flags: give them as files, or in COUNTERSIGN_PRIVATE_KEY and COUNTERSIGN_WEBHOOK_SECRET.`,
		Example: `  COUNTERSIGN_WEBHOOK_SECRET=... countersign serve --app-id 123456 --private-key-file app.pem`,
		Args:    takes(0, 0, "no arguments"),
	}
	var resolve []func()
	setting := func(value *string, flag, fallback, usage string) {
		variable := "COUNTERSIGN_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
		cmd.Flags().StringVar(value, flag, fallback, usage+" ["+variable+"]")
		resolve = append(resolve, func() {
			if !cmd.Flags().Changed(flag) {
				*value = cmp.Or(os.Getenv(variable), fallback)
			}
		})
	}
	setting(&s.listen, "listen", "127.0.0.1:8080", "the `ADDRESS` to listen on")
	setting(&s.appID, "app-id", "", "the app's `ID`")
	setting(&s.keyFile, "private-key-file", "", "the `FILE` with the app's private key")
	setting(&s.secretFile, "webhook-secret-file", "", "the `FILE` with the webhook secret")
	setting(&s.previousFile, "previous-webhook-secret-file", "", "the `FILE` with a secret that is accepted too, during a rotation")
	setting(&s.githubURL, "github-url", "https://api.github.com/", "the `URL` of the REST API")
	setting(&s.database, "database", defaultDatabase, "the SQLite `FILE`, or a postgres:// URL")
	setting(&s.logLevel, "log-level", "info", "the `LEVEL` to log from: debug, info, warn or error")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		for _, fromVariable := range resolve {
			fromVariable()
		}
		config, err := s.config()
		if err != nil {
			return err
		}
		return serve(cmd.Context(), config)
	}
	return cmd
}

func (s serveSettings) config() (c server.Config, err error) {
	c = server.Config{Listen: s.listen, GitHubURL: s.githubURL, Database: s.database}
	if c.AppID, err = strconv.ParseInt(strings.TrimSpace(s.appID), 10, 64); err != nil || c.AppID <= 0 {
		return c, errors.New("COUNTERSIGN_APP_ID (--app-id) must be the number shown as App ID in the app's settings")
	}
	var level slog.Level
	if level.UnmarshalText([]byte(s.logLevel)) != nil {
		return c, errors.New("COUNTERSIGN_LOG_LEVEL (--log-level) must be debug, info, warn or error")
	}
	c.Log = slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	if c.WebhookSecrets, err = s.webhookSecrets(); err != nil {
		return c, err
	}
	key, err := secret("COUNTERSIGN_PRIVATE_KEY", s.keyFile)
	// Many ways to set a variable cannot hold a line end.
	c.PrivateKey = []byte(strings.ReplaceAll(key, `\n`, "\n"))
	return c, err
}

// webhookSecrets reads the files anew each second, so that a rotation needs no restart.
func (s serveSettings) webhookSecrets() (func() []string, error) {
	read := func() ([]string, error) {
		current, err := secret("COUNTERSIGN_WEBHOOK_SECRET", s.secretFile)
		previous, errPrevious := secret("COUNTERSIGN_PREVIOUS_WEBHOOK_SECRET", s.previousFile)
		if errors.Is(errPrevious, fs.ErrNotExist) {
			errPrevious = nil
		}
		return []string{current, previous}, errors.Join(err, errPrevious)
	}
	secrets, err := read()
	var mu sync.Mutex
	readAt := time.Now()
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(readAt) >= time.Second {
			// A file that is being replaced may be missing or empty for a moment.
			if fresh, err := read(); err == nil && fresh[0] != "" {
				secrets = fresh
			}
			readAt = time.Now()
		}
		return secrets
	}, err
}

// secret returns the content of file or, without one, of the variable.
func secret(variable, file string) (string, error) {
	value := os.Getenv(variable)
	switch {
	case file == "":
		return value, nil
	case value != "":
		return "", fmt.Errorf("both %s and %[1]s_FILE are set; keep one", variable)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		// The name is not repeated: it may be the secret, put in the wrong setting.
		return "", cannotOpen("the file of "+variable+"_FILE", err)
	}
	return strings.TrimRight(strings.TrimPrefix(string(data), "\ufeff"), "\r\n"), nil
}

func serve(ctx context.Context, c server.Config) error {
	s, err := server.Start(ctx, c)
	if err != nil {
		return err
	}
	c.Log.Info("listening", "webhooks", s.URL()+server.WebhookPath)
	select {
	case <-ctx.Done():
	case err = <-s.Failed():
	}
	c.Log.Info("shutting down")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	return errors.Join(err, s.Shutdown(ctx))
}
