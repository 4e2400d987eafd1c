// Package secretname masks the values whose attribute name says that they are secret.
// Terraform's messages do not say which values are sensitive, and a schema may not.
package secretname

import (
	"regexp"
	"strings"
)

// Mask stands in for a secret.
const Mask = "(sensitive value)"

// Both patterns see a name in lower case, with "_" between its words.
var (
	secret = regexp.MustCompile(`passw(or)?d|passphrase|secret|credential|connection_?string|(^|_)(pwd|pass|psk|authorization)(_|$)|token($|_|s$)|` +
		`(private|api|access|auth|app|signing|encryption|licen[cs]e|shared|master|account|primary|secondary|session|client)_?key`)
	// password_policy and token_ttl are about a secret, and hold none. Vault's secret_id does.
	harmless = regexp.MustCompile(`(^|_)(ids?|arns?|names?|type|ttl|length|version|enabled|path|count|policy|expiry|expiration|at|duration|lifetime|endpoint|ref)$`)

	camelCase  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
	pathStep   = regexp.MustCompile(`\["([^"\\]|\\.)*"\]|[^.\[\]]+`)
	// hint is cheap, and spares most text the patterns above.
	hints = []string{"pass", "secret", "credential", "connection", "pwd", "psk", "authorization", "token", "key"}
)

func mayMention(text string) bool {
	text = strings.ToLower(text)
	for _, hint := range hints {
		if strings.Contains(text, hint) {
			return true
		}
	}
	return false
}

// Is reports whether an attribute name or a map key says that its value is secret.
func Is(name string) bool {
	if !mayMention(name) {
		return false
	}
	name = strings.ToLower(camelCase.ReplaceAllString(name, "${1}_$2"))
	name = strings.Trim(separators.ReplaceAllString(name, "_"), "_")
	return secret.MatchString(name) && (!harmless.MatchString(name) || strings.HasSuffix(name, "secret_id"))
}

// InPath reports whether a step of a path, or of a flat key such as "auth.0.token", is secret.
func InPath(path string) bool {
	if !mayMention(path) {
		return false
	}
	for _, step := range pathStep.FindAllString(path, -1) {
		if Is(step) {
			return true
		}
	}
	return false
}
