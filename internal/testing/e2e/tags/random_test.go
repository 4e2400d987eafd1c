package tags_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/tfsteady/tfsteady/internal/testing/seeded"
	"github.com/tfsteady/tfsteady/tags"
)

// model says what each step of a random story must lead to. It knows the rules in
// docs/tags.md, and nothing of how the hooks keep them.
type model struct {
	exclusive, createOnly bool

	exists  bool
	ended   bool
	cloud   kv
	managed kv // the keys that Terraform has set, or taken over
	own     kv // the tags that a create-only resource was made with
	held    kv // and all that it is known to have been made with
	wanted  kv // by the last step
}

var (
	someKeys   = rapid.SampledFrom([]string{"a", "b", "c"})
	someValues = rapid.SampledFrom([]string{"", "1", "2"})
	someTags   = rapid.MapOfN(someKeys, someValues, 0, 3)
)

func chance(t *rapid.T, what string, oneIn int) bool {
	return rapid.IntRange(1, oneIn).Draw(t, what) == oneIn
}

func text(tags kv) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		parts = append(parts, key+"="+tags[key])
	}
	return strings.Join(parts, ",")
}

// spell writes tags as HCL in one of the ways that mean the same.
func spell(t *rapid.T, tags kv) (hcl string, unknown bool) {
	if len(tags) == 0 && chance(t, "unset", 2) {
		return "", false
	}
	var parts []string
	for _, key := range []string{"a", "b", "c"} {
		value, set := tags[key]
		literal := fmt.Sprintf("%q", value)
		if !set && !chance(t, "null", 6) {
			continue
		}
		if !set {
			literal = "null"
		}
		if chance(t, "unknown", 8) {
			literal = "unknown(" + literal + ")"
			unknown = true
		}
		parts = append(parts, key+" = "+literal)
	}
	return "{ " + strings.Join(parts, ", ") + " }", unknown
}

// start begins with nothing, with an import, or with state from before tags_all.
func (m *model) start(t *rapid.T, s *step) {
	how := rapid.SampledFrom([]string{"create", "import", "old state"}).Draw(t, "start")
	if how == "create" {
		return
	}
	stored := someTags.Draw(t, "stored")
	m.exists = true
	m.cloud = maps.Clone(stored)
	m.cloud["x"] = "1"
	s.outside = text(m.cloud)
	if how == "import" {
		s.imports = true
		m.managed, m.held = maps.Clone(m.cloud), maps.Clone(m.cloud)
		return
	}
	state, err := json.Marshal(map[string]any{"id": "1", "note": "n", "tags": stored})
	if err != nil {
		t.Fatal(err)
	}
	s.state = string(state)
	m.managed, m.own, m.held = maps.Clone(stored), stored, stored
}

// drift adds a foreign tag, and edits or removes one of the resource's own.
func (m *model) drift(t *rapid.T, s *step) {
	if chance(t, "foreign", 3) {
		s.outside = "y=1"
		m.cloud["y"] = "1"
	}
	key := someKeys.Draw(t, "drifts")
	if _, ours := m.managed[key]; !ours || !chance(t, "drift", 3) {
		return
	}
	if chance(t, "removed", 2) {
		s.removed = key
		delete(m.cloud, key)
		delete(m.managed, key)
		return
	}
	s.outside += "," + key + "=9"
	m.cloud[key] = "9"
}

func (m *model) next(t *rapid.T, first bool) step {
	s := step{more: `note = "n"`}
	if first {
		m.start(t, &s)
	} else {
		m.drift(t, &s)
	}
	defaults, own := someTags.Draw(t, "defaults"), someTags.Draw(t, "own")
	if m.createOnly && m.exists && chance(t, "unedited", 2) {
		own = m.own
	}
	var unknown bool
	s.defaults, _ = spell(t, defaults)
	s.own, unknown = spell(t, own)
	all := kv{}
	maps.Copy(all, defaults)
	maps.Copy(all, own)

	switch {
	case !m.exists:
		m.create(own, all)
	case m.createOnly:
		m.keepOrReplace(t, &s, own, all, unknown)
	default:
		m.update(t, &s, all)
	}
	s.cloud = text(m.cloud)
	return s
}

func (m *model) create(own, all kv) {
	m.exists = true
	m.own, m.held = own, all
	m.cloud, m.managed = maps.Clone(all), maps.Clone(all)
}

func (m *model) keepOrReplace(t *rapid.T, s *step, own, all kv, unknown bool) {
	edited := unknown
	for key := range m.own {
		_, kept := own[key]
		edited = edited || !kept
	}
	for key, value := range own {
		held, isHeld := m.held[key]
		remote, isRemote := m.cloud[key]
		if isHeld && held == value {
			continue
		}
		if isRemote && remote == value {
			t.Skip("the cloud has this tag by chance, so either answer is right")
		}
		edited = true
	}
	if edited {
		s.plans = replaced
		m.create(own, all)
		return
	}
	// The cloud shows a replacement only if it would lose something.
	if _, foreign := m.cloud["z"]; !foreign {
		s.outside += ",z=1"
		m.cloud["z"] = "1"
	}
	// If a tag that is held already joins the configuration, the state may or may
	// not record it. Whether its removal replaces is then open.
	m.ended = !maps.Equal(own, m.own)
}

func (m *model) update(t *rapid.T, s *step, all kv) {
	changes := false
	for key, value := range all {
		remote, isRemote := m.cloud[key]
		changes = changes || !isRemote || remote != value
	}
	maps.Copy(m.cloud, all)
	m.wanted = all
	if changes && !s.imports && chance(t, "throttled", 4) {
		s.throttled = true
		maps.Copy(m.managed, all)
		return
	}
	m.removeUnwanted()
}

func (m *model) removeUnwanted() {
	for key := range m.cloud {
		_, ours := m.managed[key]
		if _, wanted := m.wanted[key]; !wanted && (ours || m.exclusive) {
			delete(m.cloud, key)
		}
	}
	m.managed = maps.Clone(m.wanted)
}

func TestRandomStories(t *testing.T) {
	for _, sdk := range []string{"sdk", "fw"} {
		for _, rules := range []model{{}, {exclusive: true}, {createOnly: true}, {exclusive: true, createOnly: true}} {
			t.Run(fmt.Sprintf("%s/exclusive=%t/createOnly=%t", sdk, rules.exclusive, rules.createOnly), func(t *testing.T) {
				t.Parallel()
				rapid.Check(t, func(r *rapid.T) {
					a := rules.author()
					if sdk == "sdk" && !rules.createOnly {
						a.attached, a.forgetsPartial, a.readsBack = chance(r, "Attach", 2), chance(r, "no Partial", 2), true
					}
					if err := tell(sdk, a, rules.steps(r)...).InProcess(t.Context()); err != nil {
						r.Fatal(err)
					}
				})
			})
		}
	}
}

func (m model) author() author {
	a := author{attached: true}
	if m.exclusive {
		a.opts = append(a.opts, tags.Exclusive())
	}
	if m.createOnly {
		a.opts = append(a.opts, tags.CreateOnly())
	}
	return a
}

func (m model) steps(t *rapid.T) []step {
	var steps []step
	for i := range rapid.IntRange(1, 5).Draw(t, "steps") {
		s := m.next(t, i == 0)
		steps = append(steps, s)
		if m.ended {
			break
		}
	}
	return steps
}
