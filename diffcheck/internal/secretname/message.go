package secretname

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// A member of an object or a map, in cty's Go syntax.
	member = regexp.MustCompile(`"((?:[^"\\]|\\.){1,200})": ?cty\.`)
	// A member of a JSON document that lies in a string.
	jsonMember = regexp.MustCompile(`(\\"([\w.-]{1,200})\\" ?: ?\\")(?:[^\\"]|\\\\\\"|\\\\\\\\|\\[^"])*`)
	valueStart = regexp.MustCompile(`cty\.\w+`)
)

// Message masks the secret values in one of Terraform's messages about path.
func Message(path, message string) string {
	if InPath(path) && (PlainlyInPath(path) || !holdsOnlyNumbers(message)) {
		return MaskValues(message)
	}
	if !mayMention(message) {
		return message
	}
	return Document(maskEach(message, nextSecretMember))
}

// MaskValues masks every value in a message.
func MaskValues(message string) string {
	return maskEach(message, func(text string) (start int, found bool) {
		at := strings.Index(text, "cty.")
		return at, at >= 0
	})
}

// Document masks the secret members of JSON documents within quoted strings.
func Document(text string) string {
	if !strings.Contains(text, `\"`) {
		return text
	}
	return jsonMember.ReplaceAllStringFunc(text, func(found string) string {
		parts := jsonMember.FindStringSubmatch(found)
		if !Is(parts[2]) {
			return found
		}
		return parts[1] + Mask
	})
}

func nextSecretMember(text string) (start int, found bool) {
	for offset := 0; ; {
		span := member.FindStringSubmatchIndex(text[offset:])
		if span == nil {
			return 0, false
		}
		name, start := text[offset+span[2]:offset+span[3]], offset+span[1]-len("cty.")
		if Is(name) && (IsPlainly(name) || !holdsOnlyNumbers(text[start:start+valueLength(text[start:])])) {
			return start, true
		}
		offset += span[1]
	}
}

// holdsOnlyNumbers is false for text with a string in it, or with the start of one.
func holdsOnlyNumbers(text string) bool {
	return strings.Contains(text, "Number") && !strings.Contains(text, "StringVal") && strings.Count(text, "(") == strings.Count(text, ")")
}

// maskEach masks the value at each position that next finds.
func maskEach(text string, next func(text string) (start int, found bool)) string {
	var b strings.Builder
	for {
		start, found := next(text)
		if !found {
			return b.String() + text
		}
		end := start + valueLength(text[start:])
		b.WriteString(text[:start])
		if value := text[start:end]; tellsNothing(value) {
			b.WriteString(value)
		} else {
			b.WriteString(Mask)
		}
		text = text[end:]
	}
}

// tellsNothing reports a value that is no secret, and whose sight helps to find the cause.
func tellsNothing(value string) bool {
	kind := strings.TrimPrefix(valueStart.FindString(value), "cty.")
	return value == `cty.StringVal("")` || strings.Contains(kind, "Empty") ||
		slices.Contains([]string{"NullVal", "UnknownVal", "DynamicVal", "NilVal", "True", "False"}, kind)
}

// valueLength measures the value that text starts with. One that is cut off, or whose
// quotes pasting has damaged, reaches to the end.
func valueLength(text string) int {
	name := max(len(valueStart.FindString(text)), len("cty."))
	if !strings.HasPrefix(text[name:], "(") {
		return name
	}
	depth, quoted := 0, false
	for i := name; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && c == '(':
			depth++
		case !quoted && c == ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
