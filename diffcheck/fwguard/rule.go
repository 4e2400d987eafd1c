package fwguard

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/fwplan"
	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// A Rule says which results are equivalent to the plan. It goes into the PlanModifiers
// of an attribute or block of any type. It covers that attribute and the elements of a
// plain collection or object, but no nested attribute. Rules add up.
//
// A rule that does not fit its attribute is an error in the schema, and one in a
// resource that [Reconcile] does not wrap is an error at plan.
type Rule struct {
	mark
	rule *rule
}

type mark = fwplan.Mark

type rule struct {
	name string
	// attach edits the attribute's node, and those that the rule covers below it.
	attach   func(ctx context.Context, n *node) error
	compiled atomic.Bool
}

func newRule(name string, attach func(context.Context, *node) error) Rule {
	return Rule{rule: &rule{name: name, attach: attach}}
}

func (r Rule) name() string {
	if r.rule == nil {
		return "Rule{}"
	}
	return r.rule.name
}

// rules is what holds at one node.
type rules struct {
	exact, zeroIsNull, unordered, notReturned, serverChooses bool

	masks      []string
	defaults   []tftypes.Value
	added      []func(ctx context.Context, key string, element tftypes.Value) bool
	equivalent []func(ctx context.Context, want, got tftypes.Value) bool
	semantic   comparison
}

// blurs reports whether two equivalent values may hash differently.
func (r *rules) blurs() bool {
	return r.notReturned || r.serverChooses || r.semantic != nil || len(r.defaults)+len(r.added)+len(r.equivalent) > 0
}

// Exact keeps null and empty apart, which the default and [EmptyIsNull] do not. Use
// it where [] means something else than leaving the attribute out.
func Exact() Rule {
	return newRule("Exact", func(_ context.Context, n *node) error {
		for _, covered := range n.covered() {
			covered.rules.exact = true
		}
		return nil
	})
}

// ZeroIsNull takes null for the same as 0, false, or an object whose members are all
// null, empty or zero, either way round. It hides a dropped false.
func ZeroIsNull() Rule {
	return newRule("ZeroIsNull", func(_ context.Context, n *node) error {
		for _, covered := range n.covered() {
			covered.rules.zeroIsNull = true
		}
		return nil
	})
}

// ServerDefault takes null for the same as v, either way round, and no longer for the
// same as empty. It may be repeated. For a default that varies, use [ServerChooses].
func ServerDefault(v attr.Value) Rule {
	return newRule("ServerDefault", func(ctx context.Context, n *node) error {
		if v == nil {
			return errors.New("its value is nil")
		}
		raw, err := v.ToTerraformValue(ctx)
		if err != nil {
			return err
		}
		if raw.IsNull() || !raw.IsFullyKnown() {
			return errors.New("its value must be known and not null")
		}
		fitting := n.outermost(func(c *node) bool { return (c.kind == opaqueKind && c.isDynamic()) || c.tfType.Equal(raw.Type()) })
		for _, c := range fitting {
			c.rules.defaults = append(c.rules.defaults, raw)
		}
		return fits(fitting, fmt.Sprintf("its value is a %s, and the attribute holds none", raw.Type()))
	})
}

// ServerChooses is for an Optional attribute whose value each installation picks when it is
// unset. Unset then stays unset, whatever comes back, so a change from outside is not seen.
// A removal still fails if the value that had been configured comes back.
func ServerChooses() Rule {
	return newRule("ServerChooses", func(_ context.Context, n *node) error {
		if n.member == nil || n.required || n.writeOnly || (n.computed && !n.optional) {
			return errors.New("it is for an attribute that may be left unset")
		}
		if n.isBlock() && n.elem != nil {
			return errors.New("it is not for a list or set of blocks, which is never null: use fwguard.ServerAdds")
		}
		n.rules.serverChooses = !n.computed // a Computed one takes the server's value as it is
		for holder := n; holder != nil; holder = holder.parent {
			holder.holdsChosen = true
		}
		return nil
	})
}

// NotReturned is for a value that the API never returns, such as a password. Whatever
// is set stays when null, an empty value or one of the masks comes back. It hides every
// lost change of the attribute, and its drift.
func NotReturned(masks ...string) Rule {
	masks = slices.Clone(masks)
	return newRule("NotReturned", func(_ context.Context, n *node) error {
		for _, covered := range n.covered() {
			covered.rules.notReturned = true
			covered.rules.masks = append(covered.rules.masks, masks...)
		}
		if len(masks) == 0 {
			return nil
		}
		texts := n.outermost(func(c *node) bool { return c.kind == stringKind || c.isDynamic() })
		return fits(texts, "a mask is a string, and the attribute holds none")
	})
}

// Unordered is for a list whose order the API does not keep. Duplicates count.
func Unordered() Rule {
	return newRule("Unordered", func(_ context.Context, n *node) error {
		lists := slices.DeleteFunc(n.covered(), func(c *node) bool { return c.kind != listKind })
		for _, list := range lists {
			list.rules.unordered = true
		}
		return fits(lists, "it is for a list")
	})
}

// ServerAdds leaves out each element that the API adds to a list, set or map: one that
// is not wanted, and for which added is true. T is the element's value type, such as
// types.Object, or string for an element that is one and for a map's key.
func ServerAdds[T any](added func(T) bool) Rule {
	return newRule("ServerAdds", func(ctx context.Context, n *node) error {
		if added == nil {
			return errors.New("its function is nil")
		}
		byText, takesText := any(added).(func(string) bool)
		collections := n.outermost(func(c *node) bool {
			if takesText {
				return c.kind == mapKind || (c.elem != nil && c.elem.kind == stringKind)
			}
			return c.elem != nil && holds[T](ctx, c.elem)
		})
		for _, c := range collections {
			c.rules.added = append(c.rules.added, func(ctx context.Context, key string, element tftypes.Value) bool {
				switch {
				case takesText && c.kind == mapKind:
					return byText(key)
				case takesText:
					return tfvalue.Present(element) && byText(tfvalue.Text(element))
				}
				v, ok := valueOf[T](ctx, c.elem, element)
				return ok && added(v)
			})
		}
		return fits(collections, fmt.Sprintf("its function takes a %s, and the attribute is no collection of those", reflect.TypeFor[T]()))
	})
}

// Equivalent keeps want where same accepts got, once every other rule has failed.
//
// If T is string or float64, same gets each such value within the attribute, and never
// a null. If T is the attribute's value type, such as types.List, it gets the whole,
// which may be null. It never gets an unknown, and it need not be symmetric.
func Equivalent[T any](same func(want, got T) bool) Rule {
	return newRule("Equivalent", func(ctx context.Context, n *node) error {
		if same == nil {
			return errors.New("its function is nil")
		}
		fitting := n.outermost(func(c *node) bool { return holds[T](ctx, c) })
		for _, c := range fitting {
			c.rules.equivalent = append(c.rules.equivalent, func(ctx context.Context, rawWant, rawGot tftypes.Value) bool {
				want, ok := valueOf[T](ctx, c, rawWant)
				got, alsoOK := valueOf[T](ctx, c, rawGot)
				return ok && alsoOK && same(want, got)
			})
		}
		return fits(fitting, fmt.Sprintf("its function takes a %s, and the attribute holds none", reflect.TypeFor[T]()))
	})
}

// DependsOn is a UseStateForUnknown that lets go when its inputs change. In an update,
// a Computed attribute that is not configured keeps its prior value while each input is
// known and as before, and is unknown otherwise. It overrides UseStateForUnknown.
//
// An input is a path from the root, or one relative to the attribute. One that leads
// into another collection stands for all of that. An input may itself have DependsOn.
func DependsOn(inputs ...path.Expression) Rule {
	inputs = slices.Clone(inputs)
	r := newRule("DependsOn", func(_ context.Context, n *node) error { return n.dependOn(inputs) })
	r.Pins = true
	return r
}

func fits(nodes []*node, otherwise string) error {
	if len(nodes) == 0 {
		return errors.New(otherwise)
	}
	return nil
}

// holds reports whether the node's values can be handed to a function of T.
func holds[T any](ctx context.Context, n *node) bool {
	switch reflect.TypeFor[T]() {
	case reflect.TypeFor[string]():
		return n.kind == stringKind
	case reflect.TypeFor[float64]():
		return n.kind == numberKind
	}
	return slices.ContainsFunc(n.samples(ctx), func(sample attr.Value) bool {
		_, ok := sample.(T)
		return ok
	})
}

// valueOf converts a raw value for a function of T. It fails for an unknown, and for a
// null if T cannot say null.
func valueOf[T any](ctx context.Context, n *node, raw tftypes.Value) (v T, ok bool) {
	if !raw.IsFullyKnown() {
		return v, false
	}
	switch target := any(&v).(type) {
	case *string:
		*target = tfvalue.Text(raw)
		return v, !raw.IsNull()
	case *float64:
		*target, _ = tfvalue.Number(raw).Float64()
		return v, !raw.IsNull()
	}
	converted, err := n.attrType.ValueFromTerraform(ctx, raw)
	v, ok = converted.(T)
	return v, ok && err == nil
}
