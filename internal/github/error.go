package github

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v60/github"
)

// An Error is a call that failed.
type Error struct {
	// Doing says what the call was for, such as "listing the reviews".
	Doing string
	// Status is zero where there was no answer.
	Status int
	// Wait is how long a rate limit asks to be left alone, if one was hit.
	Wait time.Duration
	// Uninstalled is set where the installation no longer exists.
	Uninstalled bool

	cause error
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %v", e.Doing, e.cause) }
func (e *Error) Unwrap() error { return e.cause }

// Public describes the failure with no address or name in it, so that it can be
// shown on a public repository.
func (e *Error) Public() string {
	switch {
	case e.Wait > 0:
		return fmt.Sprintf("GitHub's rate limit was reached while %s.", e.Doing)
	case e.Status != 0:
		return fmt.Sprintf("GitHub answered %d %s while %s.", e.Status, http.StatusText(e.Status), e.Doing)
	}
	return fmt.Sprintf("GitHub gave no complete answer while %s.", e.Doing)
}

// fail describes err, and passes nil through.
func (r *Repo) fail(doing string, err error) error {
	if err == nil {
		return nil
	}
	e := &Error{Doing: doing, cause: err}
	var token *ghinstallation.HTTPError
	response := responseOf(err)
	if errors.As(err, &token) && token.Response != nil {
		response = token.Response
		response.Body.Close()
		e.Uninstalled = response.StatusCode == http.StatusNotFound
	}
	if response != nil {
		e.Status, e.Wait = response.StatusCode, waitOf(err, response)
	}
	if e.Status == http.StatusUnauthorized {
		r.app.dropToken(r.installation)
	}
	return e
}

// responseOf returns the API's own answer. A failure to get a token has none.
func responseOf(err error) *http.Response {
	var plain *github.ErrorResponse
	var primary *github.RateLimitError
	var secondary *github.AbuseRateLimitError
	switch {
	case errors.As(err, &plain):
		return plain.Response
	case errors.As(err, &primary):
		return primary.Response
	case errors.As(err, &secondary):
		return secondary.Response
	}
	return nil
}

// answered reports whether the API itself answered with that status.
func answered(err error, status int) bool {
	response := responseOf(err)
	return response != nil && response.StatusCode == status
}

// IsNotFound reports whether GitHub said that the thing asked for does not exist.
func IsNotFound(err error) bool { return answered(err, http.StatusNotFound) }

func waitOf(err error, response *http.Response) time.Duration {
	if response.StatusCode != http.StatusForbidden && response.StatusCode != http.StatusTooManyRequests {
		return 0
	}
	var primary *github.RateLimitError
	var secondary *github.AbuseRateLimitError
	after, afterErr := strconv.Atoi(response.Header.Get("Retry-After"))
	reset, resetErr := strconv.ParseInt(response.Header.Get("X-RateLimit-Reset"), 10, 64)
	switch {
	case afterErr == nil:
		return max(time.Duration(after)*time.Second, time.Second)
	case errors.As(err, &primary):
		return max(time.Until(primary.Rate.Reset.Time), time.Second)
	case resetErr == nil && response.Header.Get("X-RateLimit-Remaining") == "0":
		return max(time.Until(time.Unix(reset, 0)), time.Second)
	case errors.As(err, &secondary) || response.StatusCode == http.StatusTooManyRequests:
		return time.Minute
	}
	return 0
}
