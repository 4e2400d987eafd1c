package fwguard

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// none is the partner of an element that has none.
const none = -1

// pairing finds, for each wanted element of a set or unordered list, the returned one
// that it has become. Hashes narrow each search down, so it takes near-linear time.
type pairing struct {
	matcher   *matcher
	elem      *node
	want, got []tftypes.Value

	gotOf, wantOf []int     // the partners, by index
	outcomes      []outcome // of each wanted element with its partner
	// contested says that an element stayed alone, though it matches one that is taken.
	contested bool

	// indexes has one entry for each pattern of unknowns among the wanted elements.
	indexes map[uint64]*index
	visited map[int]bool // the returned elements that searches since the last success have tried
}

// index files the returned elements by a hash that omits some nodes.
type index struct {
	omit    func(*node) bool
	buckets map[uint64]*bucket
}

type bucket struct {
	all  []int
	free []int // a tail of all; every element before it is taken
}

func (m *matcher) pair(elem *node, want, got []tftypes.Value) *pairing {
	p := &pairing{
		matcher: m.trying(), elem: elem, want: want, got: got,
		gotOf:    slices.Repeat([]int{none}, len(want)),
		wantOf:   slices.Repeat([]int{none}, len(got)),
		outcomes: make([]outcome, len(want)),
	}
	if len(want) == 0 || len(got) == 0 {
		return p
	}
	p.pairIdentical()
	p.indexes, p.visited = map[uint64]*index{}, map[int]bool{}
	for i := range want {
		if p.gotOf[i] != none {
			continue
		}
		if p.findPartner(i) {
			clear(p.visited)
		} else {
			p.contested = p.contested || p.matchesAny(i)
		}
	}
	if elem.kind == objectKind && !m.literal {
		p.pairLeftovers()
	}
	return p
}

func (p *pairing) join(i, j int, result outcome) {
	p.gotOf[i], p.wantOf[j] = j, i
	p.outcomes[i] = result
}

func (p *pairing) newIndex(omit func(*node) bool) *index {
	x := &index{omit: omit, buckets: make(map[uint64]*bucket, len(p.got))}
	for j, element := range p.got {
		h := hashOf(p.elem, element, omit)
		b := x.buckets[h]
		if b == nil {
			b = &bucket{}
			x.buckets[h] = b
		}
		b.all = append(b.all, j)
		b.free = b.all
	}
	return x
}

// untaken returns the elements of a bucket that may still be free.
func (p *pairing) untaken(b *bucket) []int {
	for len(b.free) > 0 && p.wantOf[b.free[0]] != none {
		b.free = b.free[1:]
	}
	return b.free
}

// pairIdentical goes first, so that no rule moves a value to another element.
func (p *pairing) pairIdentical() {
	var x *index
	for i, element := range p.want {
		if !element.IsFullyKnown() {
			continue
		}
		if x == nil {
			x = p.newIndex(omitNothing)
		}
		b := x.buckets[hashOf(p.elem, element, omitNothing)]
		if b == nil {
			continue
		}
		for _, j := range p.untaken(b) {
			if p.wantOf[j] == none && identical(p.elem, element, p.got[j]) {
				p.join(i, j, keep(element))
				break
			}
		}
	}
}

// candidates returns the returned elements that a wanted one might match.
func (p *pairing) candidates(i int) *bucket {
	open := map[*node]bool{}
	p.findOpen(p.elem, p.want[i], open)
	var pattern uint64
	for n := range maps.Keys(open) {
		pattern += n.id
	}
	x := p.indexes[pattern]
	if x == nil {
		x = p.newIndex(func(n *node) bool { return open[n] || p.matcher.rulesAt(n).blurs() })
		p.indexes[pattern] = x
	}
	if b := x.buckets[hashOf(p.elem, p.want[i], x.omit)]; b != nil {
		return b
	}
	return &bucket{}
}

// findOpen collects the nodes at which a wanted value matches anything.
func (p *pairing) findOpen(n *node, want tftypes.Value, open map[*node]bool) {
	if !want.IsKnown() || (want.IsNull() && p.matcher.takesAnything(n)) {
		open[n] = true
		return
	}
	if n.kind == opaqueKind {
		return
	}
	values := tfvalue.Members(want)
	if n.kind == objectKind && !want.IsNull() {
		for _, member := range n.members {
			p.findOpen(member, values[member.name], open)
		}
		return
	}
	for _, element := range values {
		p.findOpen(n.elem, element, open)
	}
	for _, element := range tfvalue.Elements(want) {
		p.findOpen(n.elem, element, open)
	}
}

// findPartner takes a free element if one matches. Otherwise it takes one from a wanted
// element that can move to another. Being greedy would fail for { port = unknown } beside
// { port = 80 }, if the first took the element with port 80.
func (p *pairing) findPartner(i int) bool {
	b := p.candidates(i)
	for _, j := range p.untaken(b) {
		if p.wantOf[j] != none {
			continue
		}
		if result := p.matcher.reconcile(p.elem, p.want[i], p.got[j]); result.matches {
			p.join(i, j, result)
			return true
		}
	}
	for _, j := range b.all {
		if p.wantOf[j] == none || p.wantOf[j] == i || p.visited[j] {
			continue
		}
		result := p.matcher.reconcile(p.elem, p.want[i], p.got[j])
		if !result.matches {
			continue
		}
		p.visited[j] = true
		if p.findPartner(p.wantOf[j]) {
			p.join(i, j, result)
			return true
		}
	}
	return false
}

func (p *pairing) matchesAny(i int) bool {
	return slices.ContainsFunc(p.candidates(i).all, func(j int) bool {
		return p.wantOf[j] != none && p.matcher.reconcile(p.elem, p.want[i], p.got[j]).matches
	})
}

// pairLeftovers pairs two objects that alone agree in all that is not computed. Otherwise
// drift in a computed member would cost the element its secret.
func (p *pairing) pairLeftovers() {
	omit := func(n *node) bool { return n.computed || n.rules.blurs() }
	alone := func(elements []tftypes.Value, partners []int) map[uint64]int {
		byHash := map[uint64]int{}
		for i, element := range elements {
			if partners[i] != none {
				continue
			}
			h := hashOf(p.elem, element, omit)
			if _, twice := byHash[h]; twice || h == 0 {
				byHash[h] = none
			} else {
				byHash[h] = i
			}
		}
		return byHash
	}
	returned := alone(p.got, p.wantOf)
	for h, i := range alone(p.want, p.gotOf) {
		if j, ok := returned[h]; ok && i != none && j != none {
			p.join(i, j, p.matcher.reconcile(p.elem, p.want[i], p.got[j]))
		}
	}
}
