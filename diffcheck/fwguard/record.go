package fwguard

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// record is what the wrapper keeps in an object's private state.
type record struct {
	// written says that a wrapped apply wrote the state, so its spellings are the configuration's.
	written bool
	answers answers
}

// answers says, by schema path, what the last refresh got where it stored null.
type answers map[string]answer

// An answer is one of these, or both if the elements of a collection differ.
type answer uint8

const (
	answeredNull  answer = 1 << iota
	answeredEmpty        // or with what a rule takes for null
)

// hasStandIn reports whether null may be stored at the node for another answer.
func (n *node) hasStandIn() bool {
	if n.computed || n.required || n.writeOnly {
		return false
	}
	if n.isBlock() && n.elem != nil {
		return false // no blocks and null are the same to Terraform
	}
	if n.rules.zeroIsNull || len(n.rules.defaults) > 0 {
		return true
	}
	return !n.rules.exact && (n.kind == stringKind || n.elem != nil)
}

// refresh returns the state to store after a Read, and the answers to note with it.
func (m matcher) refresh(root *node, prior, got tftypes.Value, before answers) (tftypes.Value, answers) {
	m.before, m.heard = before, answers{}
	stored := m.reconcile(root, prior, got).value

	// An import may find null in one element and "" in the next. The API then tells the two
	// apart, and no prior value says that they mean the same.
	toldApart := answers{}
	for path, how := range m.heard {
		if how == answeredNull|answeredEmpty && tfvalue.Members(prior)[firstName(path)].IsNull() {
			toldApart[path] = answeredNull
		}
	}
	if len(toldApart) == 0 {
		return stored, m.heard
	}
	for path, how := range before {
		toldApart[path] |= how
	}
	m.before, m.heard = toldApart, answers{}
	return m.reconcile(root, prior, got).value, m.heard
}

// firstName returns "rule" for ".rule[*].port".
func firstName(path string) string {
	name := strings.TrimPrefix(path, ".")
	if end := strings.IndexAny(name, ".["); end >= 0 {
		return name[:end]
	}
	return name
}

// privateState is the framework's, whose type is internal.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// privateKey holds a storedRecord. Both are a stored format: see docs/formats.md.
const privateKey = "tfsteady.fwguard"

type storedRecord struct {
	Version int      `json:"version"`
	Written bool     `json:"written,omitempty"`
	Null    []string `json:"null,omitempty"`
	Empty   []string `json:"empty,omitempty"`
}

const recordVersion = 2

func loadRecord(ctx context.Context, private privateState) record {
	data, _ := private.GetKey(ctx, privateKey) // it fails only for a malformed key
	if len(data) == 0 {
		return record{}
	}
	var stored storedRecord
	err := json.Unmarshal(data, &stored)
	if err != nil || stored.Version != recordVersion {
		// Version 1 is the number 1, and says only this. It is also the safe reading of a later one.
		return record{written: true}
	}
	loaded := record{written: stored.Written, answers: make(answers, len(stored.Null)+len(stored.Empty))}
	for _, path := range stored.Null {
		loaded.answers[path] |= answeredNull
	}
	for _, path := range stored.Empty {
		loaded.answers[path] |= answeredEmpty
	}
	return loaded
}

// store removes the key if there is nothing to record.
func (r record) store(ctx context.Context, private privateState) diag.Diagnostics {
	if !r.written && len(r.answers) == 0 {
		return private.SetKey(ctx, privateKey, nil)
	}
	stored := storedRecord{Version: recordVersion, Written: r.written}
	for path, how := range r.answers {
		if how&answeredNull != 0 {
			stored.Null = append(stored.Null, path)
		}
		if how&answeredEmpty != 0 {
			stored.Empty = append(stored.Empty, path)
		}
	}
	slices.Sort(stored.Null)
	slices.Sort(stored.Empty)
	data, _ := json.Marshal(stored) // these types always encode
	return private.SetKey(ctx, privateKey, data)
}
