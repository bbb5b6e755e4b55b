// Package sqltext compares SQL as text.
package sqltext

import (
	"regexp"
	"strings"
)

var anyToken = regexp.MustCompile(`--[^\n]*|/\*(?s:.*?)\*/|'[^']*'|"[^"]*"|[\pL\pN_.]+|[<>=!|:]+|\S`)

// Normalize drops comments, and evens out spacing and letter case outside quotes.
func Normalize(text string) string {
	var b strings.Builder
	last := "("
	for _, token := range anyToken.FindAllString(text, -1) {
		if strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") || token == ";" {
			continue
		}
		if token[0] != '\'' && token[0] != '"' {
			token = strings.ToLower(token)
		}
		if last != "(" && strings.Trim(token, "(),") != "" {
			b.WriteByte(' ')
		}
		b.WriteString(token)
		last = token
	}
	return b.String()
}
