package apply

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/builtin"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
)

// An Object is one in the state.
type Object struct {
	Address config.Address
	// Provider names its provider's block.
	Provider string
	State    client.State
	// Needs names the resource blocks that it refers to, which must outlast it.
	Needs   []string
	Tainted bool

	value       cty.Value // NilVal for one that was given: only a provider can decode its JSON
	createFirst bool
	adopted     bool // it was imported or given, and not created by the run
	serial      int  // rises with each write
}

type state struct {
	objects map[config.Address]*Object
	serial  int
}

func (s *state) put(object *Object) {
	if s.objects == nil {
		s.objects = map[config.Address]*Object{}
	}
	s.serial++
	object.serial = s.serial
	s.objects[object.Address] = object
}

// clone is for a plan, whose refreshes count only once it is applied.
func (s *state) clone() *state {
	copied := &state{objects: make(map[config.Address]*Object, len(s.objects)), serial: s.serial}
	for address, object := range s.objects {
		own := *object
		copied.objects[address] = &own
	}
	return copied
}

// remove leaves an object that has since taken the address over.
func (s *state) remove(object *Object) {
	if object != nil && s.objects[object.Address] == object {
		delete(s.objects, object.Address)
	}
}

const deposed = " (deposed)"

// setAside keeps an object that create_before_destroy has replaced, until it is deleted.
func (s *state) setAside(object *Object) {
	s.remove(object)
	for s.objects[object.Address] != nil || !strings.HasSuffix(object.Address.Key, deposed) {
		object.Address.Key += deposed
	}
	s.objects[object.Address] = object
}

// inOrder has each object after those that it needs. The serials alone do not say that
// after an apply that has failed halfway.
func (s *state) inOrder() (ordered []*Object) {
	bySerial := slices.SortedFunc(maps.Values(s.objects), func(a, b *Object) int { return cmp.Compare(a.serial, b.serial) })
	waiting := map[string][]*Object{}
	for _, object := range bySerial {
		waiting[object.Address.Block()] = append(waiting[object.Address.Block()], object)
	}
	taken := map[*Object]bool{}
	var take func(*Object)
	take = func(object *Object) {
		if taken[object] {
			return
		}
		taken[object] = true
		for _, block := range object.Needs {
			needed := waiting[block]
			delete(waiting, block)
			for _, other := range needed {
				take(other)
			}
		}
		ordered = append(ordered, object)
	}
	for _, object := range bySerial {
		take(object)
	}
	return ordered
}

// followCount moves an object between a and a[0], as Terraform does when count comes or goes.
func (s *state) followCount(instance config.Instance) {
	from := instance.Address
	switch from.Key {
	case "":
		from.Key = config.FirstKey
	case config.FirstKey:
		from.Key = ""
	default:
		return
	}
	if object := s.objects[from]; object != nil && s.objects[instance.Address] == nil {
		delete(s.objects, from)
		object.Address = instance.Address
		s.objects[instance.Address] = object
	}
}

func providerFor(address config.Address) string {
	if address.Type == builtin.DataType {
		return config.BuiltinProvider
	}
	return config.DefaultProvider
}

// Left returns the objects that the run has created and not destroyed, each after those that it needs.
func (r *Run) Left() (left []Object) {
	for _, object := range r.state.inOrder() {
		if !object.adopted && object.Provider != config.BuiltinProvider {
			left = append(left, *object)
		}
	}
	return left
}

// Value returns an object as the last apply has left it, and NilVal if there is none.
func (r *Run) Value(address config.Address) cty.Value {
	if object := r.state.objects[address]; object != nil {
		return object.value
	}
	return cty.NilVal
}

// Forget takes an object out of the state, and leaves it as it is.
func (r *Run) Forget(address config.Address) { delete(r.state.objects, address) }

// Untaint makes an object whose Create has failed one like any other.
func (r *Run) Untaint(address config.Address) {
	if object := r.state.objects[address]; object != nil {
		object.Tainted = false
	}
}

// Claim takes an object that a plan has imported for one that the run has created.
func (r *Run) Claim(plan *Plan, address config.Address) error {
	found := plan.walk.plans.byAddress[address]
	object := *found.stored
	object.adopted, object.Needs = false, found.needs
	r.state.put(&object)
	return r.changed()
}
