package plantest

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// unlessKnown makes a finding of a refusal that goes away once config is known.
func (w *walk) unlessKnown(n *node, config cty.Value, err error, retry func(known cty.Value) error) error {
	var refusal *diagnosticsError
	if !errors.As(err, &refusal) || config.IsWhollyKnown() {
		return err
	}
	revealed, evalErr := w.config.scope(applying, w.values).eval(n)
	if evalErr != nil || retry(withStandIns(revealed)) != nil {
		return err
	}
	return w.record(display(n.address), refusalFindings(refusal)...)
}

var (
	// SDKv2 takes an unknown under RequiredWith for set, though it may turn out null.
	requiredWith = regexp.MustCompile("^Missing required argument: .*: all of `.*` must be specified$")
	// The framework misses the required members of an element that is unknown as a whole.
	requiredMember = regexp.MustCompile("^Missing Configuration for Required Attribute: ")
)

func refusalFindings(refusal *diagnosticsError) (found []diffcheck.Finding) {
	for _, d := range refusal.list {
		f := diffcheck.Finding{Check: diffcheck.CheckFailsWhenUnknown, Path: formatPath(fromAttributePath(d.Attribute)), Message: diagnosticText(d)}
		if requiredWith.MatchString(f.Message) || requiredMember.MatchString(f.Message) {
			f.Fault = diffcheck.FaultSDK
		}
		found = append(found, f)
	}
	slices.SortFunc(found, func(a, b diffcheck.Finding) int { return strings.Compare(a.String(), b.String()) })
	return found
}

// withStandIns fills in what only another resource's apply could reveal.
func withStandIns(config cty.Value) cty.Value {
	filled, _ := cty.Transform(config, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		switch ty := v.Type(); {
		case v.IsKnown():
			return v, nil
		case ty == cty.String:
			return cty.StringVal("example"), nil
		case ty == cty.Number:
			return cty.NumberIntVal(1), nil
		case ty == cty.Bool:
			return cty.True, nil
		case ty.IsCollectionType():
			return emptyCollection(ty, list), nil
		}
		return cty.NullVal(v.Type()), nil
	})
	return filled
}
