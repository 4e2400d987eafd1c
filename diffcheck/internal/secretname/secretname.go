// Package secretname masks the values whose attribute name says that they are secret.
// Terraform's messages do not say which values are sensitive, and a schema may not.
package secretname

import (
	"regexp"
	"slices"
	"strings"
)

// Mask stands in for a secret.
const Mask = "(sensitive value)"

// Both patterns see a name in lower case, with "_" between its words.
var (
	secret = regexp.MustCompile(`passw(or)?d|passphrase|secret|credential|connection_?string|(^|_)(pwd|pass|psk|authorization)(_|$)|(^|_)(pin|pin_?code|passcode|otp|cvv|cvc)$|token($|_|s$)|` +
		`(private|api|access|auth|app|signing|encryption|licen[cs]e|shared|master|account|primary|secondary|session|client)_?key`)
	// password_policy and token_ttl are about a secret, and hold none. Vault's secret_id does.
	harmless = regexp.MustCompile(`(^|_)(ids?|arns?|names?|type|ttl|length|version|enabled|path|count|policy|expiry|expiration|at|duration|lifetime|endpoint|ref)$`)

	// A number is most often a count or a price, as in max_tokens. Only these are secrets as numbers too.
	plain = regexp.MustCompile(`(^|_)(pin|pin_?code|passcode|otp|cvv|cvc|passw(or)?d|pwd|passphrase|secret|psk)$|(^|(^|_)(access|auth|api|session)_)token$|(private|api|secret|access)_?key$`)
	// Unless they say how many there are.
	counts = regexp.MustCompile(`(^|_)(per|max|min|num|total)_`)

	camelCase  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
	pathStep   = regexp.MustCompile(`\["([^"\\]|\\.)*"\]|[^.\[\]]+`)
	// hint is cheap, and spares most text the patterns above.
	hints = []string{"pass", "secret", "credential", "connection", "pwd", "psk", "authorization", "token", "key", "pin", "otp", "cv"}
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

func inWords(name string) string {
	name = strings.ToLower(camelCase.ReplaceAllString(name, "${1}_$2"))
	return strings.Trim(separators.ReplaceAllString(name, "_"), "_")
}

// Is reports whether an attribute name or a map key says that its text is secret.
func Is(name string) bool {
	if !mayMention(name) {
		return false
	}
	name = inWords(name)
	return secret.MatchString(name) && (!harmless.MatchString(name) || strings.HasSuffix(name, "secret_id"))
}

// IsPlainly is [Is] for a number.
func IsPlainly(name string) bool {
	name = inWords(name)
	return plain.MatchString(name) && !counts.MatchString(name)
}

// PlainlyInPath is [InPath] for a number. Only its own name counts, and not what holds it.
func PlainlyInPath(path string) bool {
	steps := pathStep.FindAllString(path, -1)
	for _, step := range slices.Backward(steps) {
		if name := inWords(step); strings.Trim(name, "0123456789") != "" && name != "value" {
			return IsPlainly(name)
		}
	}
	return false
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
