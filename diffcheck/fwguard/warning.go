package fwguard

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/idnorm"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

const maxLines = 10

// describer says where and how a reconciled result still differs from the plan. It prints
// no value and no map key: a provider cannot know what the configuration marks as sensitive.
type describer struct {
	emptyIsNull bool
	// whyUnknown says why an unknown was not filled in, and what to do about it.
	whyUnknown string
	lines      []string
}

func (d *describer) describeAll(root *node, whole place) []string {
	d.describe(root, whole)
	if len(d.lines) > maxLines {
		return append(d.lines[:maxLines], "There are more.")
	}
	return d.lines
}

func (d *describer) say(at place, text string) {
	if line := at.path + ": " + text; !slices.Contains(d.lines, line) {
		d.lines = append(d.lines, line)
	}
}

func (d *describer) describe(n *node, at place) {
	if len(d.lines) > maxLines {
		return
	}
	literal := matcher{literal: true}
	if at.got.IsFullyKnown() && literal.reconcile(n, at.want, at.got).matches {
		return
	}
	switch {
	case !at.got.IsKnown():
		d.say(at, "was left unknown, and "+d.whyUnknown)
	case !at.want.IsKnown():
		d.say(at, "was left unknown in part, and "+d.whyUnknown)
	case !d.descend(n, at):
		d.say(at, d.kindOfDifference(n, at))
	}
}

// descend describes the parts of a value, if they can be told apart on both sides.
func (d *describer) descend(n *node, at place) bool {
	if at.want.IsNull() || at.got.IsNull() {
		return false
	}
	switch n.kind {
	case objectKind:
		for _, member := range n.members {
			d.describe(member, at.member("."+member.name, member.name))
		}
		return true
	case mapKind:
		return d.descendMap(n, at)
	case listKind, setKind:
		return d.descendSequence(n, at)
	}
	return false
}

func (d *describer) descendMap(n *node, at place) bool {
	missing, extra := leftovers(n, at)
	for _, key := range slices.Sorted(maps.Keys(tfvalue.Members(at.want))) {
		if inner := at.member("[*]", key); inner.got.Type() != nil {
			d.describe(n.elem, inner)
		}
	}
	return len(missing)+len(extra) == 0
}

func (d *describer) descendSequence(n *node, at place) bool {
	missing, extra := leftovers(n, at)
	wanted := tfvalue.Elements(at.want)
	inOrder := n.isOrdered()
	onlyUnknowns := len(missing)+len(extra) == 0 && !at.got.IsFullyKnown()
	switch {
	case inOrder && len(wanted) == len(tfvalue.Elements(at.got)) && (len(missing) > 0 || onlyUnknowns):
		for i := range wanted {
			d.describe(n.elem, at.element(i))
		}
	case onlyUnknowns:
		for _, element := range tfvalue.Elements(at.got) {
			d.describe(n.elem, place{path: at.path + "[*]", want: element, got: element})
		}
	case len(missing) == 1 && len(extra) == 1 && !isAsBefore(n, at):
		d.describe(n.elem, place{path: at.path + "[*]", want: missing[0], got: extra[0]})
	default:
		return false
	}
	return true
}

// leftovers returns the elements of a collection that only the plan has, and only the result.
func leftovers(n *node, at place) (missing, extra []tftypes.Value) {
	if n.kind == mapKind {
		return entriesNotIn(at.want, at.got), entriesNotIn(at.got, at.want)
	}
	literal := matcher{literal: true}
	pairs := literal.pair(n.elem, tfvalue.Elements(at.want), tfvalue.Elements(at.got))
	return unpaired(pairs.want, pairs.gotOf), unpaired(pairs.got, pairs.wantOf)
}

func entriesNotIn(v, other tftypes.Value) (only []tftypes.Value) {
	for key, element := range tfvalue.Members(v) {
		if _, shared := tfvalue.Members(other)[key]; !shared {
			only = append(only, element)
		}
	}
	return only
}

func unpaired(elements []tftypes.Value, partners []int) (alone []tftypes.Value) {
	for i, element := range elements {
		if partners[i] == none {
			alone = append(alone, element)
		}
	}
	return alone
}

func isAsBefore(n *node, at place) bool {
	return at.prior.Type() != nil && identical(n, at.prior, at.got)
}

// kindOfDifference gives the first description that fits.
func (d *describer) kindOfDifference(n *node, at place) string {
	pinned := n.computed && at.config.IsNull() && at.prior.Type() != nil && identical(n, at.prior, at.want)
	switch {
	case isAsBefore(n, at) && (!at.got.IsNull() || !isEmpty(n, at.want)):
		return tfmsg.HintAsBefore + " The change was not sent, was refused, or is not visible yet."
	case pinned:
		return tfmsg.HintPinned + " If it follows other attributes, use fwguard.DependsOn in place of UseStateForUnknown."
	case at.want.IsNull() && n.computed:
		return "is Computed, but was planned as null. UseStateForUnknown does that in a new nested object: use UseNonNullStateForUnknown or fwguard.DependsOn in its place."
	case at.want.IsNull() && isZero(n, at.got):
		return tfmsg.HintFilled + " If zero means unset to the API, use fwguard.ZeroIsNull."
	case at.want.IsNull():
		return tfmsg.HintFilled + " If that is the API's default, use fwguard.ServerDefault, or fwguard.ServerChooses if it varies."
	case !isEmpty(n, at.want) && (at.got.IsNull() || isEmpty(n, at.got)):
		return tfmsg.HintDropped + " Check that it was sent. If the API never returns it, use fwguard.NotReturned."
	case isMask(tfvalue.Text(at.got)):
		return tfmsg.HintMasked + " Name the mask in fwguard.NotReturned."
	case at.got.IsNull() && !d.emptyIsNull && !n.rules.exact:
		return tfmsg.HintEmptyLost + " Check that it was sent. If the API means the same by both, use fwguard.EmptyIsNull."
	case at.got.IsNull():
		return tfmsg.HintEmptyLost + " Check that it was sent."
	case n.elem != nil:
		return differenceOfElements(n, at)
	}
	return differenceOfLeaves(n, at)
}

func isMask(text string) bool {
	return strings.Contains(text, "***") || strings.Contains(text, "•••") || strings.Contains(strings.ToLower(text), "redacted")
}

func differenceOfElements(n *node, at place) string {
	missing, extra := leftovers(n, at)
	if len(missing)+len(extra) == 0 {
		return tfmsg.HintReordered + " If the order means nothing, use fwguard.Unordered."
	}
	text := fmt.Sprintf("came back with %d missing and %d extra elements.", len(missing), len(extra))
	if len(missing) == 0 {
		text += " If the API adds those by itself, use fwguard.ServerAdds."
	}
	return text
}

func differenceOfLeaves(n *node, at place) string {
	const use = " If that means the same to the API, use fwguard.Equivalent(%s)."
	const anotherValue = "came back with another value than was planned."
	want, got := tfvalue.Text(at.want), tfvalue.Text(at.got)
	wantNumber, _ := tfvalue.Number(at.want).Float64()
	gotNumber, _ := tfvalue.Number(at.got).Float64()
	switch {
	case n.kind == numberKind && !tfvalue.Number(at.want).IsInt() && SameFloat32(wantNumber, gotNumber):
		return tfmsg.HintPrecision + fmt.Sprintf(use, "fwguard.SameFloat32")
	case n.kind != stringKind:
		return anotherValue
	case SameTrimmed(want, got):
		return tfmsg.HintSpace + fmt.Sprintf(use, "fwguard.SameTrimmed")
	case SameJSON(want, got):
		return tfmsg.HintJSON + fmt.Sprintf(use, "fwguard.SameJSON")
	case ContainsJSON(want, got):
		return tfmsg.HintJSONMember + fmt.Sprintf(use, "fwguard.ContainsJSON")
	case SameTime(want, got):
		return tfmsg.HintTime + fmt.Sprintf(use, "fwguard.SameTime")
	case SameDuration(want, got):
		return tfmsg.HintDuration + fmt.Sprintf(use, "fwguard.SameDuration")
	case idnorm.Equal(want, got):
		return tfmsg.HintCase + fmt.Sprintf(use, "idnorm.Equal")
	}
	return anotherValue
}
