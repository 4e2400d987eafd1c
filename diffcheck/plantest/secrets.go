package plantest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
)

const hiddenValue = "(sensitive value)"

// minSecret is in bytes. Hiding shorter values would garble every message.
const minSecret = 4

// secrets hides sensitive values where the schema cannot tell that they are: in a
// provider's own text, and in an attribute that was copied from a sensitive one.
// The values are searched only when there is something to print.
type secrets []typedValue

type typedValue struct {
	schema *schema
	value  cty.Value
}

func (s *secrets) note(of *schema, v cty.Value) { *s = append(*s, typedValue{of, v}) }

// texts lists the longest first, as one may contain another.
func (s secrets) texts() (all []string) {
	for _, held := range s {
		mapAttributes(held.schema.block, held.value, func(_ string, a *tfjson.SchemaAttribute, v cty.Value) cty.Value {
			if a.Sensitive || a.WriteOnly {
				for _, part := range cty.DeepValues(v) {
					if text := textOf(part); len(text) >= minSecret && part.Type() != cty.Bool {
						quoted := strconv.Quote(text)
						all = append(all, text, quoted[1:len(quoted)-1])
					}
				}
			}
			return v
		})
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(all)
}

// hide leaves alone what is only part of a word.
func hide(text string, secrets []string) string {
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	for _, secret := range secrets {
		pieces := strings.Split(text, secret)
		var b strings.Builder
		b.WriteString(pieces[0])
		for i, piece := range pieces[1:] {
			if inWord(utf8.DecodeLastRuneInString(pieces[i])) || inWord(utf8.DecodeRuneInString(piece)) {
				b.WriteString(secret + piece)
			} else {
				b.WriteString(hiddenValue + piece)
			}
		}
		text = b.String()
	}
	return text
}

// guard sets what f prints. Its Message stays as Terraform would print it.
func (s secrets) guard(f diffcheck.Finding) diffcheck.Finding {
	texts := s.texts()
	if shown := hide(f.Redacted().Message, texts); shown != f.Message {
		f.RedactedMessage = shown
	}
	if f.Check != diffcheck.CheckCrash {
		f.Detail = hide(f.Detail, texts)
	}
	return f
}

func (s secrets) guardError(err error) error {
	if err == nil {
		return nil
	}
	return &guardedError{hide(err.Error(), s.texts()), err}
}

type guardedError struct {
	text  string
	cause error
}

func (e *guardedError) Error() string { return e.text }
func (e *guardedError) Unwrap() error { return e.cause }
