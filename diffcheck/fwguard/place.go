package fwguard

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// place is one position in the four values. One that lacks it has the zero Value there.
type place struct {
	path                     string
	config, prior, want, got tftypes.Value
}

func (p place) member(step, key string) place {
	at := func(v tftypes.Value) tftypes.Value { return tfvalue.Members(v)[key] }
	return place{path: p.path + step, config: at(p.config), prior: at(p.prior), want: at(p.want), got: at(p.got)}
}

func (p place) element(i int) place {
	at := func(v tftypes.Value) tftypes.Value { return tfvalue.ElementAt(v, i) }
	return place{path: p.path + "[" + strconv.Itoa(i) + "]", config: at(p.config), prior: at(p.prior), want: at(p.want), got: at(p.got)}
}

// exists tells a value, which may be null, from the zero Value of a missing position.
func exists(v tftypes.Value) bool { return v.Type() != nil }
