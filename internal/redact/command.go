package redact

import (
	"regexp"
	"strings"
)

var inertToken = regexp.MustCompile(`[=:] ?["']?[\w-]{20,}|Bearer [\w.-]{20,}`)

// Command redacts a command or a diff that a person is asked to allow. It hides
// the known values, and otherwise only single tokens that cannot run.
func (r *Redactor) Command(text string) string {
	return inertToken.ReplaceAllStringFunc(Only(r.secrets...).String(text), func(token string) string {
		if !strings.ContainsAny(token, "0123456789") {
			return token
		}
		return r.String(token)
	})
}
