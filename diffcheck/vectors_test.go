package diffcheck_test

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/testing/corpus"
)

type vector struct {
	ID                                       string
	Schema                                   *tfjson.SchemaBlock
	Prior, Config, Planned, Actual, Proposed []byte
	Errors                                   []string
}

func eachVector(t *testing.T, name string, f func(v vector, decode func([]byte) cty.Value)) {
	file, err := os.Open(corpus.Path(t, "vectors/"+name+".jsonl.gz"))
	must(t, err)
	t.Cleanup(func() { must(t, file.Close()) })
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	n := 0
	for dec := json.NewDecoder(unzipped); dec.More(); n++ {
		var v vector
		must(t, dec.Decode(&v))
		ty, err := diffcheck.ImpliedType(v.Schema)
		must(t, err)
		f(v, func(b []byte) cty.Value {
			value, err := msgpack.Unmarshal(b, ty)
			must(t, err)
			return value
		})
	}
	if n == 0 {
		t.Fatal("no vectors")
	}
	t.Logf("%d vectors", n)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func texts(found []diffcheck.Finding) []string {
	var out []string
	for _, f := range found {
		out = append(out, f.String())
	}
	return out
}

func (v vector) expect(t *testing.T, found []diffcheck.Finding, err error) {
	t.Helper()
	if d := cmp.Diff(v.Errors, slices.Sorted(slices.Values(texts(found))), cmpopts.EquateEmpty()); d != "" || err != nil {
		t.Errorf("%s: error %v (-want +got):\n%s", v.ID, err, d)
	}
}

func TestVectorsFinalPlan(t *testing.T) {
	eachVector(t, "compatible", func(v vector, decode func([]byte) cty.Value) {
		found, err := diffcheck.FinalPlan(v.Schema, decode(v.Planned), decode(v.Actual))
		v.expect(t, found, err)
	})
}

func TestVectorsPlan(t *testing.T) {
	eachVector(t, "planvalid", func(v vector, decode func([]byte) cty.Value) {
		found, err := diffcheck.Plan(v.Schema, decode(v.Prior), decode(v.Config), decode(v.Planned))
		v.expect(t, found, err)
	})
}

func TestVectorsPropose(t *testing.T) {
	eachVector(t, "proposed", func(v vector, decode func([]byte) cty.Value) {
		got, err := diffcheck.Propose(v.Schema, decode(v.Prior), decode(v.Config))
		if want := decode(v.Proposed); err != nil || !got.RawEquals(want) {
			t.Errorf("%s: error %v\n got %#v\nwant %#v", v.ID, err, got, want)
		}
	})
}
