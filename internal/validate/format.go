package validate

import (
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"time"

	"github.com/countersign/countersign/internal/contract"
	"github.com/countersign/countersign/internal/valueset"
)

// A format is a way of writing something as a string.
type format struct {
	sample string
	// holds is nil for one that is not checked.
	holds func(string) bool
}

var formats = map[string]format{
	"date":                  {"2024-01-31", inLayout(time.DateOnly)},
	"time":                  {"12:00:00Z", inLayout(time.TimeOnly, "15:04:05Z07:00")},
	"date-time":             {"2024-01-31T12:00:00Z", inLayout(time.RFC3339, "2006-01-02T15:04:05", time.DateTime)},
	"uuid":                  {"00000000-0000-4000-8000-000000000000", regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`).MatchString},
	"email":                 {"a@example.com", isEmail},
	"uri":                   {"https://example.com/", isURI},
	"ipv4":                  {"192.0.2.1", isAddress(netip.Addr.Is4)},
	"ipv6":                  {"2001:db8::1", isAddress(netip.Addr.Is6)},
	"idn-email":             {sample: "a@example.com"},
	"iri":                   {sample: "https://example.com/"},
	"url":                   {sample: "https://example.com/"},
	"duration":              {sample: "P1D"},
	"json-pointer":          {sample: "/a"},
	"relative-json-pointer": {sample: "0"},
}

func inLayout(layouts ...string) func(string) bool {
	return func(text string) bool {
		for _, layout := range layouts {
			if _, err := time.Parse(layout, text); err == nil {
				return true
			}
		}
		return false
	}
}

func isEmail(text string) bool {
	address, err := mail.ParseAddress(text)
	return err == nil && address.Address == text
}

func isURI(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.IsAbs()
}

func isAddress(ofVersion func(netip.Addr) bool) func(string) bool {
	return func(text string) bool {
		address, err := netip.ParseAddr(text)
		return err == nil && ofVersion(address)
	}
}

func hasFormat(name, text string) valueset.Truth {
	if holds := formats[name].holds; holds != nil {
		return truthOf(holds(text))
	}
	return maybe
}

// Sample returns a string of a format, or "" if none is known.
func Sample(format string) string { return formats[format].sample }

// FormatOf returns the format in which the values of a type are written, if any.
func FormatOf(t contract.Type) string {
	switch t.Kind {
	case contract.Timestamp:
		return "date-time"
	case contract.Date, contract.Time, contract.UUID:
		return string(t.Kind)
	}
	return ""
}
