package survey

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
)

// ByNovelty returns the indexes of the states. Those come first that show something which
// no earlier one has, so that a budget which ends early has seen each kind of object.
func ByNovelty(states []client.State) []int {
	facts := make([][]fact, len(states))
	values := map[string]map[string]bool{} // by path
	for i, state := range states {
		facts[i] = factsOf(json.RawMessage(state.JSON), fmt.Sprint(state.Version), 0)
		for _, f := range facts[i] {
			if values[f.path] == nil {
				values[f.path] = map[string]bool{}
			}
			values[f.path][f.value] = true
		}
	}

	var novel, others []int
	seen := map[fact]bool{}
	for i := range states {
		before := len(seen)
		for _, f := range facts[i] {
			// Each object has a name and an ID of its own, which make it no other kind.
			const fewValues = 20
			if len(values[f.path]) > fewValues {
				f.value = formOf(f.value)
			}
			seen[f] = true
		}
		if len(seen) > before {
			novel = append(novel, i)
		} else {
			others = append(others, i)
		}
	}
	return append(novel, others...)
}

// A fact is a value, and the names that lead to it.
type fact struct{ path, value string }

var (
	digits = regexp.MustCompile(`[0-9a-f]*[0-9][0-9a-f]*`)
	words  = regexp.MustCompile(`[a-z0]+`)
)

// formOf keeps only a value's punctuation and capitals.
func formOf(value string) string {
	return words.ReplaceAllString(digits.ReplaceAllString(value[:min(len(value), 80)], "0"), "a")
}

// factDepth is deep enough to tell objects apart. Each level decodes its part anew.
const factDepth = 6

func factsOf(data json.RawMessage, path string, depth int) (facts []fact) {
	var members map[string]json.RawMessage
	var elements []json.RawMessage
	if depth < factDepth && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) && json.Unmarshal(data, &members) == nil {
		for name, member := range members {
			facts = append(facts, factsOf(member, path+"."+name, depth+1)...)
		}
	}
	if depth < factDepth && bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) && json.Unmarshal(data, &elements) == nil {
		for _, element := range elements {
			facts = append(facts, factsOf(element, path, depth+1)...)
		}
	}
	if len(facts) == 0 {
		return []fact{{path: path, value: string(data)}}
	}
	return facts
}
