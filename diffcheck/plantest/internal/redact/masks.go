package redact

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// Masks redacts the steps of one reproduction, so that they still run: a placeholder has
// its secret's type, and secrets that differ get placeholders that differ.
type Masks struct {
	secrets *Secrets
	numbers map[string]int // by secret, from 1
}

// Masks starts a reproduction.
func (s *Secrets) Masks() *Masks { return &Masks{secrets: s, numbers: map[string]int{}} }

func (m *Masks) number(secret string) int {
	if m.numbers[secret] == 0 {
		m.numbers[secret] = len(m.numbers) + 1
	}
	return m.numbers[secret]
}

func (m *Masks) placeholder(secret string) string {
	n := m.number(secret)
	if n == 1 {
		return secretname.Mask
	}
	return secretname.Mask + " " + strconv.Itoa(n)
}

// Text is [Secrets.Text].
func (m *Masks) Text(text string) string { return m.secrets.Text(text) }

// State redacts a state, which may be of an older schema version. Nothing tells what in
// the private state is secret, so that is left out.
func (m *Masks) State(state client.State, schema *tfschema.Schema) client.State {
	state.JSON = string(m.json([]byte(state.JSON), m.rootOf(schema)))
	state.Private = ""
	if state.Identity != "" {
		state.Identity = string(m.json([]byte(state.Identity), m.rootOf(nil)))
	}
	state.Address = m.Text(state.Address)
	return state
}

func (m *Masks) json(data json.RawMessage, at place) json.RawMessage {
	var members map[string]json.RawMessage
	var elements []json.RawMessage
	var text string
	var number json.Number
	switch trimmed := string(bytes.TrimSpace(data)); {
	case trimmed == "null" || trimmed == "true" || trimmed == "false":
		return data
	case json.Unmarshal(data, &members) == nil:
		return encode(m.jsonMembers(members, at))
	case json.Unmarshal(data, &elements) == nil:
		for i, element := range elements {
			elements[i] = m.json(element, at.element())
		}
		return encode(elements)
	case json.Unmarshal(data, &text) == nil:
		if (at.hidesText() && text != "") || hasSecretMember(text) {
			return encode(m.placeholder(text))
		}
		return encode(m.secrets.Text(text))
	case json.Unmarshal(data, &number) != nil:
		return encode(secretname.Mask) // it is no JSON, so nothing tells what in it is secret
	case at.sensitive:
		return encode(m.number(number.String()))
	}
	return data
}

func (m *Masks) jsonMembers(members map[string]json.RawMessage, at place) map[string]json.RawMessage {
	redacted := make(map[string]json.RawMessage, len(members))
	for _, key := range slices.Sorted(maps.Keys(members)) {
		switch {
		case at.isDynamic() && key == "type" && members["value"] != nil:
			redacted[key] = members[key] // a dynamic value is stored beside its type
		case at.hidesKeys():
			redacted[m.placeholder(key)] = m.json(members[key], at.member(key))
		default:
			redacted[key] = m.json(members[key], at.member(key))
		}
	}
	return redacted
}

// hasSecretMember reports whether text is, or is part of, a JSON document such as {"token": "…"}.
func hasSecretMember(text string) bool {
	quoted := strconv.Quote(text)
	return secretname.Document(quoted) != quoted
}

func encode[T any](v T) json.RawMessage {
	data, _ := json.Marshal(v) // its parts have just been decoded
	return data
}

func (m *Masks) rootOf(schema *tfschema.Schema) place {
	if schema == nil {
		return objectPlace(&tfjson.SchemaBlock{})
	}
	at := objectPlace(schema.Block)
	at.ty = schema.Type
	at.isMarked = func(names string) bool { return m.secrets.isMarked(schema.Name, names) }
	return at
}
