// Package redact hides secrets in what is printed or stored: messages, HCL and states.
//
// A secret is the value of a sensitive or write-only attribute, of one whose name says
// that it is secret, and whatever sensitive() or a state's sensitive_attributes has marked.
//
//	secrets.Note(schema, config)    // password = "hunter2"
//	secrets.Text("hunter2 is weak") // "(sensitive value) is weak"
package redact

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// minSecret is in bytes. Hiding shorter values would garble every message.
const minSecret = 4

// Secrets finds secret values where no schema tells that they are: in a provider's own
// text, and in an attribute that was copied from a secret one. The zero value is ready.
type Secrets struct {
	unread []noted // searched only once there is something to print
	values map[string]bool
	keys   map[string]bool // of sensitive maps
	marked map[string]bool // the attributes that a state lists as sensitive, as TYPE.PATH
	sorted []string        // the values, the longest first, as one may contain another
}

type noted struct {
	schema   *tfschema.Schema
	value    cty.Value
	invented bool
}

// Note takes in a configuration or a state, which may hold marks. Without a schema only those count.
func (s *Secrets) Note(schema *tfschema.Schema, v cty.Value) {
	s.unread = append(s.unread, noted{schema: schema, value: v})
}

// NoteInvented is Note for values that a sweep has made up, where a name alone hides nothing.
func (s *Secrets) NoteInvented(schema *tfschema.Schema, v cty.Value) {
	s.unread = append(s.unread, noted{schema: schema, value: v, invented: true})
}

// Clone returns a copy that can take in more.
func (s *Secrets) Clone() *Secrets {
	return &Secrets{unread: slices.Clone(s.unread), values: maps.Clone(s.values), keys: maps.Clone(s.keys), marked: maps.Clone(s.marked), sorted: s.sorted}
}

func isSensitive(a *tfjson.SchemaAttribute) bool { return a != nil && (a.Sensitive || a.WriteOnly) }

// namedSecret also takes secret { value = … } for one, but not secret { type = … }.
func namedSecret(path, name string) bool {
	holdsContent := slices.Contains([]string{"value", "data", "key", "content"}, name)
	return secretname.Is(name) || (holdsContent && secretname.InPath(path))
}

func (s *Secrets) catchUp() {
	if len(s.unread) == 0 {
		return
	}
	if s.values == nil {
		s.values, s.keys = map[string]bool{}, map[string]bool{}
	}
	for _, n := range s.unread {
		s.read(n)
	}
	s.unread = nil
	if len(s.sorted) < len(s.values) {
		s.sorted = slices.SortedFunc(maps.Keys(s.values), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	}
}

func (s *Secrets) read(n noted) {
	if n.value.Type() == cty.NilType {
		return
	}
	bare, marked := n.value.UnmarkDeepWithPaths()
	for _, mark := range marked {
		if part, err := mark.Path.Apply(bare); err == nil {
			s.addSensitive(part)
		}
	}
	if n.schema == nil {
		return
	}
	n.schema.MapAttributes(bare, func(at tfschema.Visit) cty.Value {
		if isSensitive(at.Attribute) || s.isMarked(n.schema.Name, at.Path) {
			s.addSensitive(at.Value)
		} else if !n.invented {
			s.addNamed(at)
		}
		return at.Value
	})
}

func (s *Secrets) addSensitive(v cty.Value) {
	for path, part := range cty.DeepValues(v) {
		if part.Type() != cty.Bool {
			s.add(ctyutil.Text(part))
		}
		if len(path) > 0 {
			s.keys[ctyutil.FormatPath(path[len(path)-1:])] = true
		}
	}
}

// addNamed takes the strings under a secret name, or under a key such as env["DB_PASSWORD"].
func (s *Secrets) addNamed(at tfschema.Visit) {
	whole := namedSecret(at.Path, at.Name)
	for path, part := range cty.DeepValues(at.Value) {
		if part.Type() != cty.String {
			continue
		}
		// An object's member goes by its own name, and an element by its collection's too.
		name, isMember := "", false
		if len(path) > 0 {
			name, _ = ctyutil.StepName(path[len(path)-1])
			_, isMember = path[len(path)-1].(cty.GetAttrStep)
		}
		isElementOfSet := name == ctyutil.Text(part)
		byCollection := whole && !isMember
		byOwnName := !isElementOfSet && secretname.Is(name)
		if byCollection || byOwnName {
			s.add(ctyutil.Text(part))
		}
	}
}

func (s *Secrets) add(text string) {
	if len(text) < minSecret {
		return
	}
	quoted := strconv.Quote(text)
	s.values[text] = true
	s.values[quoted[1:len(quoted)-1]] = true
}

// Text hides each secret in text, unless it is short and only part of a word.
func (s *Secrets) Text(text string) string {
	s.catchUp()
	for _, secret := range s.sorted {
		if strings.Contains(text, secret) {
			text = hide(text, secret)
		}
	}
	return text
}

// From this many bytes on, a secret is no chance part of a word.
const longSecret = 8

// endsInEscape finds the \n or %3D that may stand right before a secret.
var endsInEscape = regexp.MustCompile(`(\\[a-z]|%[0-9A-Fa-f]{2})$`)

func hide(text, secret string) string {
	if len(secret) >= longSecret {
		return strings.ReplaceAll(text, secret, secretname.Mask)
	}
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	pieces := strings.Split(text, secret)
	var b strings.Builder
	b.WriteString(pieces[0])
	for i, piece := range pieces[1:] {
		before := pieces[i][max(len(pieces[i])-utf8.UTFMax, 0):]
		continuesWord := inWord(utf8.DecodeLastRuneInString(before)) && !endsInEscape.MatchString(before)
		if continuesWord || inWord(utf8.DecodeRuneInString(piece)) {
			b.WriteString(secret + piece)
		} else {
			b.WriteString(secretname.Mask + piece)
		}
	}
	return b.String()
}

// Finding sets what f prints. Its Path and Message stay as Terraform would print them.
func (s *Secrets) Finding(f diffcheck.Finding) diffcheck.Finding {
	shown := f.Redacted()
	resourceType, _, _ := strings.Cut(f.Address, ".")
	if s.isMarked(resourceType, tfmsg.WithoutIndexes(f.Path)) {
		// These may be too short to be found as text.
		shown.Message = secretname.MaskValues(shown.Message)
		f.Detail = secretname.MaskValues(f.Detail)
	}
	if message := s.Text(shown.Message); message != f.Message {
		f.RedactedMessage = message
	}
	// A provider's own path may lead into a sensitive map.
	if f.Check == diffcheck.CheckFailsWhenUnknown {
		path := shown.Path
		for key := range s.keys {
			if strings.HasPrefix(key, `["`) {
				path = strings.ReplaceAll(path, key, "["+secretname.Mask+"]")
			}
		}
		if path != f.Path {
			f.RedactedPath = path
		}
	}
	// A stack holds no values, and its names must stay. A dead process's last words may.
	if f.Check != diffcheck.CheckCrash || !client.IsStack(f.Detail) {
		f.Detail = s.Text(f.Detail)
	}
	return f
}

// Error hides the secrets in an error's text.
func (s *Secrets) Error(err error) error {
	if err == nil {
		return nil
	}
	return &redactedError{text: s.Text(err.Error()), cause: err}
}

type redactedError struct {
	text  string
	cause error
}

func (e *redactedError) Error() string { return e.text }
func (e *redactedError) Unwrap() error { return e.cause }
