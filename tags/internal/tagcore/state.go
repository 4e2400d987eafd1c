package tagcore

import (
	"fmt"
	"strings"
)

// State is what a resource's two attributes hold. All is nil if it is null: on
// import, and in state from before it existed.
type State struct{ Tags, All map[string]string }

// managed allows for state from before the merged attribute existed.
func (s *State) managed() map[string]string {
	switch {
	case s == nil:
		return nil
	case len(s.All) == 0:
		return s.Tags
	}
	return s.All
}

// ImportMark is a key that an importer puts into the merged attribute, to tell the
// Read that follows that this is an import. No cloud allows its first character.
const ImportMark = "\x00imported"

// UnconfirmedMark starts the member of a set that stands for an [Unconfirmed] key, since
// a set has no values.
const UnconfirmedMark = "\x00unconfirmed:"

// Layer reads one attribute of a resource.
func (get Lookup) Layer(name string) (Layer, error) {
	v, err := get(name)
	var l Layer
	if err == nil {
		l, err = ReadLayer(v)
		l.Null = v.IsNull()
	}
	if err != nil {
		return l, fmt.Errorf("attribute %q: %w", name, err)
	}
	return l, nil
}

// ReadState reads both attributes of a resource's state.
func (p *Policy) ReadState(get Lookup) (*State, error) {
	s, _, err := p.readState(get)
	return s, err
}

func (p *Policy) readState(get Lookup) (s *State, marked bool, err error) {
	own, err := get.Layer(p.Attribute())
	if err != nil {
		return nil, false, err
	}
	all, err := get.Layer(p.AllAttribute())
	if err != nil {
		return nil, false, err
	}
	s = &State{}
	s.Tags, _ = own.Known()
	if all.Null {
		return s, false, nil
	}
	s.All, _ = all.Known()
	for member := range s.All {
		if key, isMarked := strings.CutPrefix(member, UnconfirmedMark); isMarked {
			delete(s.All, member)
			s.All[key] = Unconfirmed
		}
	}
	_, marked = s.All[ImportMark]
	if marked {
		s.All = nil
	}
	return s, marked, nil
}

// Read is what a hook stores in Read: the result of Import if it is sure that this
// is one, and otherwise that of Refresh. onlyID says that the state holds nothing
// but the ID.
func (p *Policy) Read(get Lookup, onlyID bool, remote map[string]string) (next State, imported bool, err error) {
	prior, marked, err := p.readState(get)
	if err != nil {
		return State{}, false, err
	}
	imported = marked || (onlyID && prior.All == nil)
	// A create-only resource must adopt nothing as its own: see refreshCreateOnly.
	if imported && !p.CreateOnly {
		next, err = p.Import(*prior, remote)
	} else {
		next, err = p.Refresh(*prior, remote)
	}
	return next, imported, err
}
