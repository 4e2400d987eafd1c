// Package widget is a provider on either SDK, with an API in which a test can plant faults.
package widget

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A Widget is an object of the API. A nil field is one that a request leaves out.
type Widget struct {
	Name, Parent string
	Note, Tier   *string
	Zone         *string // it cannot change
	Size         *int64
	Pinned       *bool // it blocks a deletion, though its name does not say so
	Labels       []string
	// Extras are further texts, by attribute name.
	Extras map[string]string
}

// A Fault is a habit of the provider or of its API.
type Fault int

// The faults. The last four are no faults of a provider.
const (
	// KeepsSize leaves an unset size out of an update.
	KeepsSize Fault = iota
	// HidesLostNote does that with the note, and its Read keeps what the state has.
	HidesLostNote
	// SortsLabels returns them in its own order.
	SortsLabels
	// CreateDropsLabels sends them only in an update.
	CreateDropsLabels
	// UpdatesZone forces no replacement for what the API cannot change.
	UpdatesZone
	// ImportLacksZone never reads it.
	ImportLacksZone
	// CrashesOnEmptyNote panics in an update.
	CrashesOnEmptyNote
	// FillsTier stores a default for an unset one.
	FillsTier
	// IgnoresDelete passes, and deletes nothing.
	IgnoresDelete

	// RefusesValues takes only some tiers and sizes.
	RefusesValues
	// StaleOnce shows the object from before a write to the first read.
	StaleOnce
	// NoImport is a resource without one.
	NoImport
	// Adopts answers a create with the object of that name, if there is one.
	Adopts
)

// An API holds widgets by ID, which is the name.
type API struct {
	Faults []Fault
	// Extras is how many further attributes the resource has.
	Extras int
	// Dir, if set, has a file for each widget, for a provider in another process.
	Dir string
	// OnCall, if set, is called before and after each call does its work. Its error is the call's.
	OnCall func(method, id string, isDone bool) error

	mu      sync.Mutex
	widgets map[string][]byte
	stale   map[string][]byte
	// Writes counts the calls other than reads.
	Writes int
}

func (a *API) has(f Fault) bool { return slices.Contains(a.Faults, f) }

var errNotFound = errors.New("not found")

func (a *API) load(id string) []byte {
	if a.Dir == "" {
		return a.widgets[id]
	}
	data, _ := os.ReadFile(filepath.Join(a.Dir, id)) // there is none then
	return data
}

func (a *API) save(id string, w *Widget) error {
	if a.widgets == nil {
		a.widgets, a.stale = map[string][]byte{}, map[string][]byte{}
	}
	if a.has(StaleOnce) {
		a.stale[id] = a.load(id)
	}
	if w == nil {
		delete(a.widgets, id)
		return a.inDir(id, os.RemoveAll)
	}
	data, err := json.Marshal(w)
	a.widgets[id] = data
	return errors.Join(err, a.inDir(id, func(file string) error { return os.WriteFile(file, data, 0o600) }))
}

func (a *API) inDir(id string, do func(file string) error) error {
	if a.Dir == "" {
		return nil
	}
	return do(filepath.Join(a.Dir, id))
}

func decode(data []byte) (w *Widget, err error) {
	if data == nil {
		return nil, errNotFound
	}
	err = json.Unmarshal(data, &w)
	return w, err
}

// call reports whether the work was done, which it may be beside an error.
func (a *API) call(method, id string, work func() error) (isDone bool, _ error) {
	notify := func(isDone bool) error {
		if a.OnCall == nil {
			return nil
		}
		return a.OnCall(method, id, isDone)
	}
	if err := notify(false); err != nil {
		return false, err
	}
	a.mu.Lock()
	if method != "read" {
		a.Writes++
	}
	err := work()
	a.mu.Unlock()
	if err != nil {
		return false, err
	}
	return true, notify(true)
}

// Put stores a widget from outside.
func (a *API) Put(w Widget) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.save(w.Name, &w)
}

// All returns the widgets in memory as JSON, by ID.
func (a *API) All() map[string]string {
	a.mu.Lock()
	defer a.mu.Unlock()
	all := map[string]string{}
	for id, data := range a.widgets {
		all[id] = string(data)
	}
	return all
}

func (a *API) accept(w *Widget) error {
	if a.has(RefusesValues) && w.Tier != nil && *w.Tier != "gold" && *w.Tier != "" {
		return errors.New("400: no such plan")
	}
	if a.has(RefusesValues) && w.Size != nil && *w.Size%2 == 1 {
		return errors.New("500: size must be even")
	}
	if w.Parent != "" && a.load(w.Parent) == nil {
		return errors.New("400: no such parent")
	}
	if a.has(SortsLabels) {
		slices.Sort(w.Labels)
	}
	if a.has(FillsTier) && w.Tier == nil {
		basic := "basic"
		w.Tier = &basic
	}
	return nil
}

func (a *API) create(w *Widget) (exists bool, _ error) {
	return a.call("create", w.Name, func() error {
		if a.load(w.Name) != nil && !a.has(Adopts) {
			return errors.New("409: the name is taken")
		}
		if a.has(CreateDropsLabels) && len(w.Labels) > 0 {
			w.Labels = nil
		}
		if err := a.accept(w); err != nil {
			return err
		}
		return a.save(w.Name, w)
	})
}

func (a *API) update(w *Widget) error {
	if a.has(CrashesOnEmptyNote) && w.Note != nil && *w.Note == "" {
		panic("no first letter")
	}
	_, err := a.call("update", w.Name, func() error {
		old, err := decode(a.load(w.Name))
		if err != nil {
			return err
		}
		if text(old.Zone) != text(w.Zone) {
			return errors.New("400: bad request")
		}
		if a.has(KeepsSize) && w.Size == nil {
			w.Size = old.Size
		}
		if a.has(HidesLostNote) && text(w.Note) == "" {
			w.Note = old.Note
		}
		if err := a.accept(w); err != nil {
			return err
		}
		return a.save(w.Name, w)
	})
	return err
}

func text(s *string) string { return *cmp.Or(s, new(string)) }

func (a *API) read(id string) (w *Widget, err error) {
	_, err = a.call("read", id, func() error {
		data, isStale := a.stale[id]
		delete(a.stale, id)
		if !isStale {
			data = a.load(id)
		}
		w, err = decode(data)
		return err
	})
	return w, err
}

func (a *API) delete(id string) error {
	_, err := a.call("delete", id, func() error {
		w, err := decode(a.load(id))
		if err != nil || a.has(IgnoresDelete) {
			return nil
		}
		if w.Pinned != nil && *w.Pinned {
			return errors.New("409: it is pinned")
		}
		return a.save(id, nil)
	})
	return err
}

func (a *API) extraNames() (names []string) {
	for i := range a.Extras {
		names = append(names, fmt.Sprint("extra_", i))
	}
	return names
}
