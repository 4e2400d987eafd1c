package change

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// Result returns what Terraform says of an apply's answer.
func Result(r Request, final Change, result client.Answer) ([]diffcheck.Finding, error) {
	found, err := r.Schema.Checks.Result(r.Marked(final.Planned.Value), r.Marked(result.Value))
	sdk := SDKOf(result)
	if result.Value.IsNull() {
		sdk = final.SDK // SDKv2 does not say which it is beside a null
	}
	if final.Action == diffcheck.Update {
		NameLostWrites(found, Write{Before: r.Prior.Value, Planned: final.Planned.Value, After: result.Value})
	}
	return Judged(found, sdk), err
}

// A Write is an object before an update, as it was planned, and as it has come back.
type Write struct{ Before, Planned, After cty.Value }

// NameLostWrites gives its cause to each finding at which the update was to change a
// value, and the prior one has come back.
func NameLostWrites(found []diffcheck.Finding, w Write) {
	for i, f := range found {
		if f.Path != "" && f.Cause != diffcheck.CauseUnknownLeft && w.isLostAt(f) {
			found[i].Cause, found[i].Fault = diffcheck.CauseWriteLost, diffcheck.FaultProvider
		}
	}
}

func (w Write) isLostAt(f diffcheck.Finding) bool {
	// The API may well keep its own spelling of a value that it takes for the same.
	switch f.Cause {
	case diffcheck.CauseNullVsEmpty, diffcheck.CauseLetterCase, diffcheck.CauseEquivalentText, diffcheck.CauseOrderChanged:
		return false
	}
	path := ctyutil.ParsePath(f.Path, w.Planned)
	before, hadIt := ctyutil.At(w.Before, path)
	planned, isPlanned := ctyutil.At(w.Planned, path)
	after, hasIt := ctyutil.At(w.After, path)
	if len(path) == 0 || !hadIt || !hasIt || !isPlanned {
		return false
	}
	if planned.RawEquals(before) || !planned.IsKnown() {
		return false // nothing was to be written here
	}
	return ctyutil.SameButForBlanks(before, after) && !ctyutil.SameButForBlanks(before, planned)
}

// Reasons describes why a plan is not empty, in at least one finding. For a replacement,
// that is only what forces it.
func Reasons(r Request, c Change) []diffcheck.Finding {
	planned := withComputedKept(r, c.InPlace)
	found := Differences(r, r.Prior.Value, planned)
	// The state is what has come back of the configuration, and so has the causes of a result.
	asResult, _ := r.Schema.Checks.Result(planned, r.Prior.Value) // after an error, no cause is added
	causes := map[string]diffcheck.Cause{}
	for _, f := range asResult {
		causes[f.Path] = f.Cause
	}
	for i, f := range found {
		// Those are about unknown inputs, and there are none.
		if f.Cause == diffcheck.CauseKnownBecameUnknown || f.Cause == diffcheck.CauseUnknownTags {
			found[i].Cause, found[i].Fault = "", ""
		}
		// Here it is the configuration that has more, so the API has dropped a member.
		if f.Cause == diffcheck.CauseJSONMemberAdded {
			found[i].Cause = ""
		}
		found[i].Cause = cmp.Or(causes[f.Path], found[i].Cause)
	}
	forces := func(f diffcheck.Finding) bool {
		path := tfmsg.WithoutIndexes(f.Path) + "."
		return slices.ContainsFunc(c.Forcing, func(name string) bool {
			return strings.HasPrefix(path, "."+name+".") || strings.HasPrefix("."+name+".", path)
		})
	}
	if c.Replaces() && slices.ContainsFunc(found, forces) {
		return slices.DeleteFunc(found, func(f diffcheck.Finding) bool { return !forces(f) })
	}
	return found
}

// withComputedKept undoes what the framework does in any update: it plans each computed
// attribute as unknown, which is then no reason for that update. It does not if nothing else is left.
func withComputedKept(r Request, planned cty.Value) cty.Value {
	kept, err := cty.Transform(planned, func(path cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsKnown() {
			return v, nil
		}
		if prior, hadIt := ctyutil.At(r.Prior.Value, path); hadIt && prior.Type().Equals(v.Type()) {
			return prior, nil
		}
		return v, nil
	})
	if err != nil || kept.RawEquals(r.Prior.Value) {
		return planned
	}
	return kept
}

// NotEmpty makes findings of the reasons for a plan that should have been empty.
func NotEmpty(reasons []diffcheck.Finding, check diffcheck.Check, after string, c Change) []diffcheck.Finding {
	prefix := tfmsg.Plan(after, string(c.Action))
	for i := range reasons {
		f := &reasons[i]
		f.Check, f.SDK = check, c.SDK
		if shown := f.Redacted().Message; shown != f.Message {
			f.RedactedMessage = prefix + shown
		}
		f.Message = prefix + f.Message
	}
	return reasons
}
