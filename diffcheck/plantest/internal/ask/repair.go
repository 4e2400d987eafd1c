package ask

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/generate"
	"github.com/tfsteady/tfsteady/internal/guess"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// A provider may parse its own state: a custom type refuses id = "id-1" for a UUID, and
// no update could then be planned. So an invented state is repaired as a configuration is.

// A stateGuess is the texts to try for one computed attribute.
type stateGuess struct {
	first   func() cty.Value // the generator's choice, which may change as that learns
	others  []string         // after the first refusal
	refused int
	proven  bool
}

// maxStateGuesses is how many texts an attribute gets before it is left null.
const maxStateGuesses = 20

func (ps *Priors) guessFor(shape *draft.Shape, isID bool) *stateGuess {
	if ps.guesses[shape] == nil {
		first := func() cty.Value { return ps.generator.Minimal(shape, 0).Leaf }
		if isID {
			first = func() cty.Value { return cty.StringVal("id-1") }
		}
		ps.guesses[shape] = &stateGuess{first: first}
	}
	return ps.guesses[shape]
}

func (g *stateGuess) value() cty.Value {
	switch {
	case g.refused == 0:
		return g.first()
	case g.isSpent():
		return cty.NullVal(cty.String)
	}
	return cty.StringVal(g.others[g.refused-1])
}

func (g *stateGuess) isSpent() bool { return g.refused > min(len(g.others), maxStateGuesses) }

func (g *stateGuess) refuse(shape *draft.Shape, message string) {
	if g.refused == 0 {
		hints := generate.HintsIn(message, shape)
		g.others = slices.Concat(hints[:min(len(hints), 4)], guess.Stored())
	}
	g.refused++
}

// repaired invents a state from which the provider can plan its own configuration again.
// That takes a request only while the state holds a guess that is not proven yet.
func (ps *Priors) repaired(applied *draft.Draft, created change.Change, reading Reading) *Prior {
	for {
		in := inventor{priors: ps, reading: reading, legacy: created.IsLegacy(), guessed: map[*draft.Shape]bool{}}
		made := &Prior{Value: ps.asker.Schema.Normalize(in.fill(ps.generator.Root, created.Planned.Value))}
		doubted := slices.DeleteFunc(slices.Collect(maps.Keys(in.guessed)), func(s *draft.Shape) bool { return ps.guesses[s].proven })
		if len(doubted) == 0 {
			return made
		}
		slices.SortFunc(doubted, func(a, b *draft.Shape) int { return strings.Compare(a.Path(), b.Path()) })

		_, err := ps.asker.Decide(ps.asker.Servers.Applying, made, applied.AtApply())
		var refusal *client.Refusal
		if errors.As(err, &refusal) && ps.refuseAny(doubted, refusal.Diagnostics) {
			continue
		}
		for _, shape := range doubted {
			ps.guesses[shape].proven = true
		}
		if refusal != nil {
			// No guess was at fault, so the first ones are as good as any.
			ps.Refused = refusal
			ps.startOver(doubted)
			return ps.repaired(applied, created, reading)
		}
		return made
	}
}

func (ps *Priors) startOver(shapes []*draft.Shape) {
	for _, shape := range shapes {
		ps.guesses[shape].refused = 0
	}
}

// refuseAny moves on from the guesses that the diagnostics are about, or from all if they
// do not say. It reports false if none has another value left.
func (ps *Priors) refuseAny(doubted []*draft.Shape, diagnostics []client.Diagnostic) (movedOn bool) {
	done := map[*draft.Shape]bool{}
	for _, diagnostic := range diagnostics {
		meant := slices.DeleteFunc(slices.Clone(doubted), func(s *draft.Shape) bool { return !ps.isAbout(diagnostic, s) })
		if len(meant) == 0 {
			meant = doubted
		}
		for _, shape := range meant {
			if g := ps.guesses[shape]; !done[shape] && !g.isSpent() {
				g.refuse(shape, diagnostic.Text())
				done[shape], movedOn = true, true
			}
		}
	}
	return movedOn
}

func (ps *Priors) isAbout(diagnostic client.Diagnostic, shape *draft.Shape) bool {
	if len(diagnostic.Path) > 0 {
		return tfmsg.WithoutIndexes(ctyutil.FormatPath(diagnostic.Path)) == "."+shape.Path()
	}
	const tooShort = 2 // to be found by anything but chance
	value := ctyutil.Text(ps.guesses[shape].value())
	return len(value) > tooShort && strings.Contains(diagnostic.Text(), value)
}
