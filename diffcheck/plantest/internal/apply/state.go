package apply

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/builtin"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
)

// stored is one object in the state. It has no value: a provider decodes the JSON itself.
type stored struct {
	address  config.Address
	provider string
	data     client.State
	private  []byte
	identity client.Identity

	writer      *client.Source // the release of the provider that wrote it
	createFirst bool
	adopted     bool // it was imported or given, and not created by the run
	serial      int  // higher than that of each object that it needs
}

type state struct {
	objects map[config.Address]*stored
	serial  int
}

func (s *state) put(object *stored) {
	if s.objects == nil {
		s.objects = map[config.Address]*stored{}
	}
	s.serial++
	object.serial = s.serial
	s.objects[object.address] = object
}

// remove leaves an object that has since taken the address over.
func (s *state) remove(object *stored) {
	if object != nil && s.objects[object.address] == object {
		delete(s.objects, object.address)
	}
}

// setAside keeps an object that create_before_destroy has replaced, until it is deleted.
func (s *state) setAside(object *stored) {
	s.remove(object)
	object.address.Key += " (deposed)"
	s.objects[object.address] = object
}

// inOrder has each object after those that it needs.
func (s *state) inOrder() []*stored {
	return slices.SortedFunc(maps.Values(s.objects), func(a, b *stored) int { return cmp.Compare(a.serial, b.serial) })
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
		object.address = instance.Address
		s.objects[instance.Address] = object
	}
}

func providerFor(address config.Address) string {
	if address.Type == builtin.DataType {
		return config.BuiltinProvider
	}
	return config.DefaultProvider
}
