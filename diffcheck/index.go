package diffcheck

import (
	"hash/maphash"
	"iter"
	"math/big"
	"math/bits"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/idnorm"
)

// A feature is the hash of a position in a set element and the known value
// there. An element can fit only those that have all its features, so an index
// of them spares comparing every pair. A collision merely adds a candidate.
type feature uint64

var featureSeed = maphash.MakeSeed()

func (f feature) then(text string) feature {
	return feature((uint64(f)^uint64(f)>>29)*0x9e3779b97f4a7c15 + maphash.String(featureSeed, text))
}

// features lists those of one element.
type features struct {
	list []feature
	// wild marks an element with a part that Terraform passes unexamined, so
	// that it may fit whatever the features.
	wild bool
	// loose also adds features that ignore case.
	loose bool
}

// addElement adds the features of a block of schema o, or of a plain value if o is nil.
func (fs *features) addElement(at feature, o *object, v *value) {
	if o == nil {
		fs.addValue(at, v)
		return
	}
	if !v.present() {
		fs.wild = true
		return
	}
	for i, m := range o.members {
		switch e, at := v.members[i], at.then(m.name); {
		case !m.isBlock:
			fs.addValue(at, e)
		case m.isObject():
			if !e.IsNull() {
				fs.addElement(at, m.inner, e)
			}
		case !e.present():
			fs.wild = true
		case m.nesting != keyed:
			for i, block := range e.members {
				fs.addElement(e.position(at, i), m.inner, block)
			}
		}
	}
}

func (fs *features) addValue(at feature, v *value) {
	switch ty := v.Type(); {
	case !v.IsKnown() || ty == cty.DynamicPseudoType:
	case v.IsNull():
		fs.list = append(fs.list, at)
	case ty == cty.String:
		fs.list = append(fs.list, at.then(v.AsString()))
		if fs.loose {
			fs.list = append(fs.list, at.then("loose").then(idnorm.Key(v.AsString())))
		}
	case ty == cty.Bool:
		fs.list = append(fs.list, at.then(strconv.FormatBool(v.True())))
	case ty == cty.Number:
		fs.list = append(fs.list, at.then(numberText(v.AsBigFloat())))
	default:
		for i, e := range v.members {
			fs.addValue(v.position(at, i), e)
		}
	}
}

// numberText is equal for the numbers that cty takes as equal.
func numberText(f *big.Float) string {
	if n, accuracy := f.Int64(); accuracy == big.Exact {
		return strconv.FormatInt(n, 10)
	}
	if f.IsInt() {
		n, _ := f.Int(nil)
		return n.String()
	}
	return f.Text('g', -1)
}

// position is the same for all the members of a set, which have no place of their own.
func (v *value) position(at feature, i int) feature {
	switch {
	case v.keys != nil:
		return at.then(v.keys[i])
	case v.Type().IsSetType():
		return at.then("")
	}
	return at.then(strconv.Itoa(i))
}

type bitset []uint64

func newBitset(n int) bitset { return make(bitset, (n+63)/64) }

func (b bitset) add(i int)      { b[i/64] |= 1 << (i % 64) }
func (b bitset) has(i int) bool { return b[i/64]&(1<<(i%64)) != 0 }

// where yields the members of b that are, or are not, in other.
func (b bitset) where(other bitset, in bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range b {
			if in {
				word &= other[w]
			} else {
				word &^= other[w]
			}
			for ; word != 0; word &= word - 1 {
				if !yield(w*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// few is how many candidates are cheaper to compare than to narrow down.
const few = 4

type index struct {
	n        int
	holders  map[feature][]int
	common   map[feature]bitset // holders again, built on demand
	wild     bitset
	result   bitset
	describe func(*features, *value)
	scratch  features
}

func newIndex(elements []*value, describe func(*features, *value)) *index {
	n := len(elements)
	x := &index{
		n: n, holders: map[feature][]int{}, common: map[feature]bitset{},
		wild: newBitset(n), result: newBitset(n), describe: describe,
	}
	for i, e := range elements {
		fs := x.features(e)
		if fs.wild {
			x.wild.add(i)
		}
		for _, f := range fs.list {
			if h := x.holders[f]; len(h) == 0 || h[len(h)-1] != i {
				x.holders[f] = append(h, i)
			}
		}
	}
	return x
}

// features is valid until the next call.
func (x *index) features(e *value) *features {
	x.scratch = features{list: x.scratch.list[:0]}
	x.describe(&x.scratch, e)
	return &x.scratch
}

// candidates returns a superset of the elements that have all of wanted. It is
// valid until the next call.
func (x *index) candidates(wanted []feature) bitset {
	var rarest []int
	for i, f := range wanted {
		if h := x.holders[f]; i == 0 || len(h) < len(rarest) {
			rarest = h
		}
	}
	if len(wanted) > 0 && len(rarest) <= max(few, x.n/512) {
		copy(x.result, x.wild)
		for _, i := range rarest {
			x.result.add(i)
		}
		return x.result
	}
	for w := range x.result {
		x.result[w] = ^uint64(0) >> max(0, (w+1)*64-x.n)
	}
	for _, f := range wanted {
		for w, word := range x.bitsetOf(f) {
			x.result[w] &= word | x.wild[w]
		}
	}
	return x.result
}

func (x *index) bitsetOf(f feature) bitset {
	if x.common[f] == nil {
		b := newBitset(x.n)
		for _, i := range x.holders[f] {
			b.add(i)
		}
		x.common[f] = b
	}
	return x.common[f]
}

// nearest returns the element that shares the most features with e, or -1 if
// several share none.
func (x *index) nearest(e *value) int {
	votes, best := map[int]int{}, -1
	var widespread []feature
	for _, f := range x.features(e).list {
		// Counting a widespread feature for all its holders would be quadratic.
		if h := x.holders[f]; len(h) > 64 {
			widespread = append(widespread, f)
		} else {
			for _, i := range h {
				votes[i]++
			}
		}
	}
	if len(widespread) > 0 {
		votes[x.firstWithMost(widespread)] += 0
	}
	for i := range votes {
		for _, f := range widespread {
			if x.bitsetOf(f).has(i) {
				votes[i]++
			}
		}
	}
	for i, n := range votes {
		if best < 0 || n > votes[best] || (n == votes[best] && i < best) {
			best = i
		}
	}
	if x.n == 1 {
		return 0
	}
	return best
}

// firstWithMost narrows the holders feature by feature, skipping any feature
// that would leave none.
func (x *index) firstWithMost(wanted []feature) int {
	copy(x.result, x.bitsetOf(wanted[0]))
	for _, f := range wanted[1:] {
		holders := x.bitsetOf(f)
		for range x.result.where(holders, true) {
			for w, word := range holders {
				x.result[w] &= word
			}
			break
		}
	}
	for i := range x.result.where(x.result, true) {
		return i
	}
	return 0
}
