package tags_test

import (
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/tags"
)

func ExampleMerge() {
	defaults := cty.MapVal(map[string]cty.Value{"Team": cty.StringVal("data")})
	for _, key := range []string{"Team", "Name"} {
		all, err := tags.Merge(defaults, cty.MapVal(map[string]cty.Value{key: cty.UnknownVal(cty.String)}))
		if err != nil {
			log.Fatal(err)
		}
		// The unknown may turn out null, and then only a default keeps its key.
		fmt.Printf("%s unknown: keys known: %v\n", key, all.IsKnown())
	}
	// Output:
	// Team unknown: keys known: true
	// Name unknown: keys known: false
}

// Blocks that carry more than a key and a value keep the rest to themselves.
func ExamplePolicy_keyValueBlocks() {
	type block struct {
		Key, Value string
		Propagate  bool
	}
	policy := tags.Policy{}.With(tags.Defaults(map[string]string{"Team": "data"}))

	own, propagate := map[string]string{}, map[string]bool{}
	for _, b := range []block{{"Name", "web", true}} {
		own[b.Key], propagate[b.Key] = b.Value, b.Propagate
	}
	change, err := policy.Change(nil, own)
	if err != nil {
		log.Fatal(err)
	}
	for _, key := range slices.Sorted(maps.Keys(change.Set)) {
		fmt.Printf("%+v\n", block{key, change.Set[key], propagate[key]})
	}
	// Output:
	// {Key:Name Value:web Propagate:true}
	// {Key:Team Value:data Propagate:false}
}

// A block with tags of its own, such as a root volume, stores both maps.
func ExamplePolicy_nestedTags() {
	policy := tags.Policy{}.With(tags.Defaults(map[string]string{"Team": "web"}))
	volume := tags.State{
		Tags: map[string]string{"Name": "root"},
		All:  map[string]string{"Name": "root", "Team": "data"},
	}

	// Read: Team stays a default, although its value is no longer the default's.
	// Stray is somebody else's.
	volume, err := policy.Read(volume, map[string]string{"Name": "root", "Team": "data", "Stray": "1"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("tags:", volume.Tags)

	// Update
	change, err := policy.Change(&volume, map[string]string{"Name": "root"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("set:", change.Set, "remove:", change.Remove)
	// Output:
	// tags: map[Name:root]
	// set: map[Team:web] remove: []
}

// A data source shows every tag that is neither ignored nor reserved.
func ExamplePolicy_dataSource() {
	policy := tags.Policy{}.With(tags.Enforce(tags.AWS()), tags.IgnoreSuffixes(":scan"))
	fmt.Println(policy.Visible(map[string]string{"Name": "web", "aws:stack": "s", "audit:scan": "ok"}))
	// Output: map[Name:web] <nil>
}
