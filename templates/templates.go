// Package templates holds the wording and markup of everything that people read.
//
// Users' text reaches a template only after contract.Quote or contract.Mention,
// as one line between backticks. That is inert in Markdown and on a terminal, so
// templates print it as it is.
package templates

import "embed"

// Files holds the text/template files.
//
//go:embed *.tmpl
var Files embed.FS

// Manifest is a copy of the app.yml at the top of the repository.
//
//go:embed app.yml
var Manifest []byte
