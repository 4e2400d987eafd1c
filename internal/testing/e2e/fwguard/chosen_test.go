package fwguard_test

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

func TestServerChooses(t *testing.T) {
	chosen := func(remote *api) story.Server { return wrapped(remote.thing(text(fwguard.ServerChooses()))) }
	each(t, map[string]func() story.Story{
		"naive": func() story.Story {
			return story.Story{Server: story.Framework((&api{answer: `"east"`}).thing(text())), Steps: []story.Step{{Fails: inconsistent}}}
		},
		"unset stays unset, and a removal works": func() story.Story {
			remote := &api{answer: `"east"`}
			return story.Story{Server: chosen(remote), Steps: []story.Step{
				{Holds: `{"v": null}`},
				{Before: func() { remote.answer = `"west"` }, Plans: noOp},
				{Before: func() { remote.afterWrite = `"north"` }, Body: `v = "north"`, Plans: update},
				{Before: func() { remote.answer, remote.afterWrite = `"south"`, `"north"` }, Body: `v = "north"`, Plans: update},
				{Before: func() { remote.afterWrite = `"east"` }, Plans: update, Holds: `{"v": null}`},
			}}
		},
		"a lost removal keeps failing": func() story.Story {
			lost := story.Step{Fails: inconsistent, Holds: `{"v": "north"}`, Check: warns(".v: still has its value from before the update")}
			return story.Story{Server: chosen(&api{answer: `"north"`}), Steps: []story.Step{{Body: `v = "north"`}, lost, lost}}
		},
		"a lost removal under ReadBack": func() story.Story {
			thing := (&api{answer: `"north"`}).thing(text(fwguard.ServerChooses()))
			thing.OnUpdate = nil
			return story.Story{Server: wrapped(thing, fwguard.ReadBack(time.Millisecond)), Steps: []story.Step{{Body: `v = "north"`}, {Fails: inconsistent}}}
		},
		"an import settles": func() story.Story {
			return story.Story{Server: wrapped(neverWrites((&api{answer: `"east"`}).thing(forcing(fwguard.ServerChooses())))), Steps: []story.Step{
				{Import: "1", Plans: noOp},
				{Import: "1", Body: `v = "east"`, Plans: update, Holds: `{"v": "east"}`},
			}}
		},
		"in a set": func() story.Story {
			remote := &api{answer: `[{"name": "b", "zone": "east"}, {"name": "a", "zone": "north"}]`}
			disks := setOf(attributes{"name": text(), "zone": text(fwguard.ServerChooses())})
			return story.Story{Server: wrapped(remote.thing(disks)), Steps: []story.Step{
				{Body: `v = [{ name = "a", zone = "north" }, { name = "b" }]`},
				{Body: `v = [{ name = "a" }, { name = "b" }]`, Fails: inconsistent},
			}}
		},
		"on a required attribute": func() story.Story {
			required := schema.StringAttribute{Required: true, PlanModifiers: []planmodifier.String{fwguard.ServerChooses()}}
			return story.Story{Server: wrapped((&api{}).thing(required)), Steps: []story.Step{{Body: `v = "a"`, Fails: "ServerChooses does not fit"}}}
		},
	})
}

func TestContainsJSON(t *testing.T) {
	const want = `{"a": [{"b": 1}], "c": null}`
	for got, contains := range map[string]bool{
		`{"c": null, "a": [{"b": 1.0, "x": 2}], "y": {}}`: true,
		`{"a": [{"b": 1}]}`:                false,
		`{"a": [{"b": 1}, {}], "c": null}`: false,
		`{"a": [{"b": 2}], "c": null}`:     false,
		`{"a": [{"b": 1}], "c": {}}`:       false,
		`{"a": [{"b": 1}], "c": null} x`:   false,
	} {
		if fwguard.ContainsJSON(want, got) != contains {
			t.Errorf("%s: want %t", got, contains)
		}
	}
}
