package generate

import (
	"errors"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/internal/guess"
)

// Each value that is tried blindly costs a request.
const (
	maxBlindLeaves = 6
	maxBlindValues = 8
)

// tryEachLeaf answers a refusal that names no attribute, such as "names hold only letters and _".
// It tries a few other values in each text in turn, until that refusal is gone. It returns nil if it stays.
func (r repair) tryEachLeaf(d *draft.Draft, diagnostic client.Diagnostic) *draft.Draft {
	if len(diagnostic.Path) > 0 {
		return nil
	}
	for _, at := range r.suspects(d, diagnostic.Text()) {
		leaf := d.At(at)
		r.touched[leaf.Shape] = true
		current := ctyutil.Text(leaf.Leaf)
		texts := slices.Concat(r.Examples(leaf.Shape), r.seen[leaf.Shape], r.Hints(leaf.Shape), guess.Respelled(current), HintsIn(diagnostic.Text(), leaf.Shape))
		for _, text := range texts[:min(len(texts), maxBlindValues)] {
			next := d.With(at, &draft.Draft{Shape: leaf.Shape, Leaf: cty.StringVal(text)})
			if r.stillRefuses(next, diagnostic) {
				continue
			}
			r.refuse(leaf, "")
			r.candidatesFor(leaf.Shape).prefer(cty.String, []string{text, text + "2"})
			return next
		}
	}
	return nil
}

// suspects lists the texts that the repair has brought in, first those with a word of their name in the message.
func (r repair) suspects(d *draft.Draft, message string) (places []draft.Place) {
	for at, part := range d.All() {
		isNew := r.keep == nil || part.Shape.Within(r.keep)
		isAuthors := part.Shape.Kind == draft.Leaf && slices.Contains(r.seen[part.Shape], ctyutil.Text(part.Leaf))
		if part.Shape.Type == cty.String && isNew && !isAuthors && !r.touched[part.Shape] {
			places = append(places, at)
		}
	}
	message = strings.ToLower(message)
	wordsMissing := func(at draft.Place) (missing int) {
		for word := range strings.SplitSeq(d.At(at).Shape.Named().Name, "_") {
			if !strings.Contains(message, word) {
				missing++
			}
		}
		return missing
	}
	slices.SortStableFunc(places, func(a, b draft.Place) int { return wordsMissing(a) - wordsMissing(b) })
	return places[:min(len(places), maxBlindLeaves)]
}

// stillRefuses also holds if the provider gives no answer.
func (r repair) stillRefuses(d *draft.Draft, diagnostic client.Diagnostic) bool {
	err := r.accepts(d)
	var refusal *client.Refusal
	if !errors.As(err, &refusal) {
		return err != nil
	}
	return slices.ContainsFunc(refusal.Diagnostics, func(again client.Diagnostic) bool {
		return FirstWords(again.Text()) == FirstWords(diagnostic.Text())
	})
}

// FirstWords cuts a provider's message before any value that it may quote.
func FirstWords(message string) string {
	if end := strings.IndexAny(message, "\"'`[0123456789"); end >= 0 {
		return message[:end]
	}
	return message
}
