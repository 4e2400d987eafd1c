// Package hashtest tests the set hash functions of a terraform-plugin-sdk/v2
// provider, on generated elements of the shape that the SDK really passes.
//
// [Audit] covers a whole provider. [Check], [Fuzz] and [Benchmark] each take one
// set, [Element] feeds your own properties, and [CmpSets] compares sets by content.
// Generated elements are filled up to four blocks deep.
package hashtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/hashing"
	"github.com/tfsteady/tfsteady/hashing/internal/probe"
	"github.com/tfsteady/tfsteady/internal/safe"
	"github.com/tfsteady/tfsteady/internal/text"
)

// Kind is a kind of problem. The list may grow.
type Kind string

// The kinds of problem.
const (
	Unstable     Kind = "unstable"      // one element has several hashes
	Panic        Kind = "panic"         // the function panics
	Collision    Kind = "collision"     // an edit leaves the hash as it is, so the SDK ignores it
	StateFunc    Kind = "state-func"    // a StateFunc changes the hash, so d.Get invents and loses elements
	UnusedOption Kind = "unused-option" // an option of package hashing has no effect
	BadSchema    Kind = "bad-schema"    // the set cannot be tested
)

// A Problem is a fault of one set's hash function.
type Problem struct {
	// Resource is a resource type, "data." and a data source, or "provider".
	// Attribute is the dotted path of the set. Detail has a minimal example.
	Resource, Attribute, Detail string
	Kind                        Kind
}

// String returns the problem on one line.
func (p Problem) String() string {
	return text.Line(strings.TrimPrefix(fmt.Sprintf("%s: %s: %s", join(p.Resource, p.Attribute), p.Kind, p.Detail), ": "))
}

// An Option adjusts a test.
type Option func(*options)

type options struct{ accepted []string }

// Accept allows a hash to leave these attributes out, or to disagree with their
// StateFunc. A path is dotted names from the element down, such as "description",
// or from the resource down, such as "acme_firewall.rule.description". What
// hashing.Omit names needs no accepting.
func Accept(paths ...string) Option {
	return func(o *options) { o.accepted = append(o.accepted, paths...) }
}

func collect(opts []Option) (o options) {
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	return o
}

// Audit tries the hash function of every set in p's resources, data sources and
// own schema, the SDK's default included. The result is the same on every run.
// It does not configure p.
func Audit(p *schema.Provider, opts ...Option) []Problem {
	if p == nil {
		return []Problem{{Resource: "provider", Kind: BadSchema, Detail: "the provider is nil"}}
	}
	all := map[string]*schema.Resource{"provider": {Schema: p.Schema}}
	maps.Copy(all, p.ResourcesMap)
	for name, r := range p.DataSourcesMap {
		all["data."+name] = r
	}
	var problems []Problem
	for _, name := range slices.Sorted(maps.Keys(all)) {
		seen := map[*schema.Schema]bool{}
		var walk func(s *shape, path string)
		walk = func(s *shape, path string) {
			if s.block != nil {
				for _, a := range s.attributes() {
					walk(a, join(path, a.name))
				}
			} else if s.isCollection() && !seen[s.Schema] && s.depth < 1000 {
				seen[s.Schema] = true
				if s.Type == schema.TypeSet {
					problems = append(problems, newTester(attribute(s.name, s.Schema, 0, s.readOnly), name, path, collect(opts)).audit()...)
				}
				walk(s.elem(), path)
			}
		}
		if err := safe.Do("reading the schema", func() { walk(&shape{block: all[name]}, "") }); err != nil {
			problems = append(problems, Problem{Resource: name, Kind: BadSchema, Detail: err.Error()})
		}
	}
	return problems
}

// tester tests one set.
type tester struct {
	set            *shape
	resource, path string
	accepted       []string
	probe          probe.Probe
}

func newTester(set *shape, resource, path string, o options) *tester {
	t := &tester{set: set, resource: resource, path: path}
	if set.Set != nil {
		_ = safe.Do("probe", func() { set.Set(&t.probe) }) // a hand-written function may well panic on it
	}
	for _, accepted := range o.accepted {
		t.accepted = append(t.accepted, accepted, strings.TrimPrefix(accepted, join(resource, path)+"."))
	}
	return t
}

func (t *tester) problem(kind Kind, format string, args ...any) *Problem {
	return &Problem{t.resource, t.path, fmt.Sprintf(format, args...), kind}
}

func (t *tester) hash(element any) (code int, problem *Problem) {
	defer func() {
		if r := recover(); r != nil {
			problem = t.problem(Panic, "on %s: %v", t.set.elem().show(element), r)
		}
	}()
	code = t.set.hashFunc()(rebuilt(element))
	return max(code, -code), nil // as the SDK does
}

// repeats makes a miss unlikely: two walks of a two-entry map agree seven times in eight.
const repeats = 160

// try reports a panic or an unstable hash.
func (t *tester) try(element any, times int) *Problem {
	first, problem := t.hash(element)
	for ; problem == nil && times > 0; times-- {
		var again int
		again, problem = t.hash(element)
		if problem == nil && again != first {
			return t.problem(Unstable, "the hash of %s changes from call to call", t.set.elem().show(element))
		}
	}
	return problem
}

// collision reports an edit that the hash does not see.
func (t *tester) collision(e edit) *Problem {
	if t.probe.Rewrites || hashing.Value(e.a) == hashing.Value(e.b) || covers(slices.Concat(t.accepted, t.probe.Omitted, t.probe.Normalized), e.path) {
		return nil
	}
	a, problemA := t.hash(e.a)
	b, problemB := t.hash(e.b)
	if a != b || problemA != nil || problemB != nil || t.try(e.a, repeats) != nil {
		return nil
	}
	return t.problem(Collision, "%s and %s have the same hash", t.set.elem().show(e.a), t.set.elem().show(e.b))
}

// covers reports whether an edit is at or below one of the paths.
func covers(paths []string, edited string) bool {
	return slices.ContainsFunc(attributesOf(edited), func(p string) bool {
		return slices.ContainsFunc(paths, func(e string) bool { return p == e || strings.HasPrefix(p, e+".") })
	})
}

// attributesOf splits the path of an edit of two attributes, "block.a+b".
func attributesOf(path string) []string {
	first, second, two := strings.Cut(path, "+")
	if !two {
		return []string{path}
	}
	return []string{first, first[:strings.LastIndex(first, ".")+1] + second}
}

func (t *tester) audit() (problems []Problem) {
	if err := safe.Do("generating elements", func() { problems = slices.Concat(t.faults(), t.collisions(), t.stateFuncs()) }); err != nil {
		return []Problem{*t.problem(BadSchema, "%v", err)}
	}
	for _, unused := range t.probe.Unused {
		problems = append(problems, *t.problem(UnusedOption, "hashing.%s", unused))
	}
	return problems
}

// faults returns the first example of a panic and of an unstable hash.
func (t *tester) faults() (problems []Problem) {
	elem, times := t.set.elem(), 0
	elements := append(elem.singles(), elem.filled(0))
	if t.set.Set != nil {
		random := rand.New(rand.NewPCG(1, 2))
		for range 20 {
			elements = append(elements, elem.generate(random.IntN))
		}
		times = repeats
	}
	for _, e := range elements {
		if p := t.try(e, times); p != nil && !slices.ContainsFunc(problems, func(q Problem) bool { return q.Kind == p.Kind }) {
			problems = append(problems, *p)
		}
	}
	return problems
}

// collisions returns one for each attribute that counts neither in a small nor in
// a full element, and at most one for attributes that can be mistaken for each other.
func (t *tester) collisions() (problems []Problem) {
	if t.set.Set == nil {
		return nil // the SDK's default sees all of these edits
	}
	small, full := t.set.elem().edits((*shape).smallest), t.set.elem().edits(func(s *shape) any { return s.filled(0) })
	reported := map[string]bool{}
	for i, e := range small {
		attributes := attributesOf(e.path)
		if slices.ContainsFunc(attributes, func(a string) bool { return reported[a] }) || (len(attributes) == 2 && reported["+"]) {
			continue
		}
		if p := t.collision(e); p != nil && t.collision(full[i]) != nil {
			problems = append(problems, *p)
			reported[e.path], reported["+"] = true, reported["+"] || len(attributes) == 2
		}
	}
	return problems
}
