package sdkid_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/idnorm/sdkid"
)

func TestImporters(t *testing.T) {
	r := &schema.Resource{Schema: attrs{"name": text(), "port": {Type: schema.TypeInt, Optional: true}, "list": texts(schema.TypeList)}}
	joined := sdkid.Importer(",", "name", "", "port")
	shaped := sdkid.TemplateImporter(template(t, "/groups/{id}/serverFarms/{name}/{slot}:{port?}"))
	for _, c := range []struct {
		importer *schema.ResourceImporter
		id, want string
	}{
		{joined, "Al,x,80", "map[id:Al,x,80 name:Al port:80]"},
		{joined, "\ufeff Al,x,80\n", "map[id:Al,x,80 name:Al port:80]"},
		{joined, "a~1b~~~~80", "map[id:a~1b~~~~80 name:a,b port:80]"},
		{joined, "Al,x,", "map[id:Al,x, name:Al]"},
		{joined, "Al,x,http", `sdkid: ID "Al,x,http": expected a whole number for "port", found "http"`},
		{joined, "Al", `idnorm: ID "Al": expected 3 parts separated by ",", found 1; the parts are ["name" "" "port"]`},
		{sdkid.Importer(",", "name"), " ", `sdkid: cannot import " ": expected an ID`},
		{sdkid.Importer(",", "list"), "a", `sdkid: the importer names "list", which is no string or integer attribute of the resource`},
		{shaped, "/groups/g/serverFarms/Al/s:80", "map[id:/groups/g/serverFarms/Al/s:80 name:Al port:80]"},
		{shaped, "/groups/g/serverfarms/Al/s: ", "map[id:/groups/g/serverfarms/Al/s: name:Al]"},
		{shaped, "/groups/g/sites/Al", `idnorm: ID "/groups/g/sites/Al" is not of the form /groups/{id}/serverFarms/{name}/{slot}:{port?}: expected "serverFarms", found "sites"`},
		{sdkid.TemplateImporter(nil), "a", `idnorm: cannot parse "a": expected a template from NewTemplate`},
	} {
		imported, err := c.importer.StateContext(t.Context(), r.Data(&terraform.InstanceState{ID: c.id}), nil)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(imported[0].State().Attributes)
		}
		if got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.id, got, c.want)
		}
	}
	if _, err := joined.StateContext(t.Context(), nil, nil); fmt.Sprint(err) != "sdkid: cannot import into a nil ResourceData" {
		t.Errorf("nil: %v", err)
	}
}

func TestRestoreID(t *testing.T) {
	type state = map[string]any
	for _, c := range []struct{ before, want state }{
		{state{"id": "agg", "name": "AGG", "n": 1}, state{"id": "AGG", "name": "AGG", "n": 1}},
		{state{"id": "agg", "name": "other"}, state{"id": "agg", "name": "other"}},
		{state{"id": "agg", "name": nil}, state{"id": "agg", "name": nil}},
		{state{"id": "1", "name": 1}, state{"id": "1", "name": 1}},
		{state{"name": ""}, state{"name": ""}},
		{nil, nil},
	} {
		if got, err := sdkid.RestoreID("name")(t.Context(), c.before, nil); err != nil || !maps.Equal(got, c.want) {
			t.Errorf("got %v, %v; want %v", got, err, c.want)
		}
	}
}
