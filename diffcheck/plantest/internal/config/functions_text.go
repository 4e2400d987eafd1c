package config

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"net"
	"strings"
	"unicode/utf8"

	"github.com/apparentlymart/go-cidr/cidr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

// This file has the functions on text that no library has as Terraform documents them.

// startsWith knows the answer for an unknown whose start is known, as in "ab-${unknown}".
var startsWith = function.New(&function.Spec{
	Params:       []function.Parameter{{Name: "str", Type: cty.String, AllowUnknown: true}, {Name: "prefix", Type: cty.String}},
	Type:         function.StaticReturnType(cty.Bool),
	RefineResult: (*cty.RefinementBuilder).NotNull,
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		prefix := args[1].AsString()
		if args[0].IsKnown() {
			return cty.BoolVal(strings.HasPrefix(args[0].AsString(), prefix)), nil
		}
		start := args[0].Range().StringPrefix()
		if len(start) < len(prefix) {
			return cty.UnknownVal(cty.Bool), nil
		}
		return cty.BoolVal(strings.HasPrefix(start, prefix)), nil
	},
})

var base64Gzip = typed(cty.String, func(args []cty.Value) (cty.Value, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(args[0].AsString()))
	// The CLIs flush before they close, which shows in the bytes.
	err = errors.Join(err, w.Flush(), w.Close())
	return cty.StringVal(base64.StdEncoding.EncodeToString(packed.Bytes())), err
}, cty.String)

func encodingNamed(name cty.Value) (encoding.Encoding, error) {
	found, err := ianaindex.IANA.Encoding(name.AsString())
	if err != nil || found == nil {
		return nil, fmt.Errorf("%q is no supported IANA name of an encoding", name.AsString())
	}
	return found, nil
}

var textEncodeBase64 = typed(cty.String, func(args []cty.Value) (cty.Value, error) {
	named, err := encodingNamed(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	data, err := named.NewEncoder().Bytes([]byte(args[0].AsString()))
	if err != nil {
		return cty.NilVal, errors.New("the text has characters that this encoding lacks")
	}
	return cty.StringVal(base64.StdEncoding.EncodeToString(data)), nil
}, cty.String, cty.String)

var textDecodeBase64 = typed(cty.String, func(args []cty.Value) (cty.Value, error) {
	named, err := encodingNamed(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	data, err := base64.StdEncoding.DecodeString(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	decoded, err := named.NewDecoder().Bytes(data)
	if err != nil || bytes.ContainsRune(decoded, utf8.RuneError) {
		return cty.NilVal, errors.New("the bytes are not valid in this encoding")
	}
	return cty.StringVal(string(decoded)), nil
}, cty.String, cty.String)

// cidrSubnet takes any number of new bits, where go-cty-funcs stops at 32.
var cidrSubnet = typed(cty.String, func(args []cty.Value) (cty.Value, error) {
	_, network, err := net.ParseCIDR(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	bits, accuracy := args[1].AsBigFloat().Int64()
	number, exactness := args[2].AsBigFloat().Int(nil)
	if accuracy != big.Exact || exactness != big.Exact || bits < 0 || bits > 128 || number.Sign() < 0 {
		return cty.NilVal, errors.New("it takes whole numbers that are not negative, and at most 128 new bits")
	}
	subnet, err := cidr.SubnetBig(network, int(bits), number)
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(subnet.String()), nil
}, cty.String, cty.Number, cty.Number)
