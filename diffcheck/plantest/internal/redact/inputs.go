package redact

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// This file takes in the inputs that are no configuration.

func (s *Secrets) noteText(secret string) { s.Note(nil, cty.StringVal(secret).Mark(config.Sensitive)) }

// plainVariable matches the names whose long values are no secret, and are needed to read a message.
var plainVariable = regexp.MustCompile(`(?i)(^|_)(region|zone|location|path|home|dir|lang)$`)

// NoteEnv takes in a provider's environment. Few names say what they hold, so any value
// counts that is too long to be a switch.
func (s *Secrets) NoteEnv(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		isLong := len(value) >= longSecret && !plainVariable.MatchString(name)
		if isLong || secretname.Is(name) {
			s.noteText(value)
		}
		// A provider may quote only the password of a URL.
		if address, err := url.Parse(value); err == nil {
			password, _ := address.User.Password()
			s.noteText(password)
		}
	}
}

// NoteVariables takes in the variables that are marked sensitive, or named so.
func (s *Secrets) NoteVariables(values map[string]cty.Value) {
	for name, v := range values {
		if secretname.Is(name) && v.Type() == cty.String {
			v = v.Mark(config.Sensitive)
		}
		s.Note(nil, v)
	}
}

// NoteState takes in a stored state, before a provider that cannot read it may quote it.
// What one object lists as sensitive counts as such in all of its type.
func (s *Secrets) NoteState(schema *tfschema.Schema, state client.State) {
	for _, path := range sensitivePaths(state.Sensitive) {
		if s.marked == nil {
			s.marked = map[string]bool{}
		}
		s.marked[schema.Name+path] = true
	}
	found := (&Secrets{marked: s.marked}).Masks()
	found.State(state, schema)
	for secret := range found.numbers {
		s.noteText(secret)
	}
}

// sensitivePaths reads a state's sensitive_attributes, as names without indexes. A mark on one
// element of a collection thus covers them all.
func sensitivePaths(listed string) (paths []string) {
	var all [][]struct {
		Type  string
		Value json.RawMessage
	}
	_ = json.Unmarshal([]byte(listed), &all) // State.Check has refused what does not decode
	for _, steps := range all {
		path := ""
		for _, step := range steps {
			var name string
			if step.Type == "get_attr" && json.Unmarshal(step.Value, &name) == nil {
				path += "." + name
			}
		}
		paths = append(paths, path)
	}
	return paths
}

// isMarked reports whether a state lists the attribute as sensitive, or one that holds it.
func (s *Secrets) isMarked(resourceType, path string) bool {
	if len(s.marked) == 0 {
		return false
	}
	for ; path != ""; path = path[:max(strings.LastIndex(path, "."), 0)] {
		if s.marked[resourceType+path] {
			return true
		}
	}
	return s.marked[resourceType]
}
