// Package bridge copies between three families of structs that say the same: those of
// tfprotov5, those of tfprotov6, and the protocol buffers behind both. They name their
// fields and number their enumerations alike, so it goes by name.
package bridge

import (
	"reflect"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Copy fills the struct that to points to from the one that from points to.
func Copy(to, from any) { copyValue(reflect.ValueOf(to).Elem(), reflect.ValueOf(from).Elem()) }

var (
	typeType = reflect.TypeFor[tftypes.Type]()
	pathType = reflect.TypeFor[*tftypes.AttributePath]()
)

func copyValue(to, from reflect.Value) {
	ty := to.Type()
	switch {
	case from.IsZero():
	case from.Type() == ty:
		to.Set(from)
	case ty == typeType:
		copyType(to, from.Bytes())
	case ty == pathType:
		to.Set(reflect.ValueOf(pathOf(from)))
	case from.Kind() != to.Kind():
	case from.CanConvert(ty):
		to.Set(from.Convert(ty))
	case ty.Kind() == reflect.Pointer:
		to.Set(reflect.New(ty.Elem()))
		copyValue(to.Elem(), from.Elem())
	case ty.Kind() == reflect.Struct:
		for _, pair := range fieldPairs(ty, from.Type()) {
			copyValue(to.Field(pair.to), from.Field(pair.from))
		}
	case ty.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(ty, from.Len(), from.Len()))
		for i := range from.Len() {
			copyValue(to.Index(i), from.Index(i))
		}
	case ty.Kind() == reflect.Map:
		to.Set(reflect.MakeMapWithSize(ty, from.Len()))
		for key, value := range from.Seq2() {
			element := reflect.New(ty.Elem()).Elem()
			copyValue(element, value)
			to.SetMapIndex(key, element)
		}
	}
}

type fieldPair struct{ to, from int }

var pairCache sync.Map // []fieldPair by the two types

func fieldPairs(to, from reflect.Type) []fieldPair {
	key := [2]reflect.Type{to, from}
	if cached, ok := pairCache.Load(key); ok {
		return cached.([]fieldPair)
	}
	var pairs []fieldPair
	for i := range to.NumField() {
		for j := range from.NumField() {
			if to.Field(i).IsExported() && from.Field(j).IsExported() && plainName(to.Field(i)) == plainName(from.Field(j)) {
				pairs = append(pairs, fieldPair{to: i, from: j})
			}
		}
	}
	pairCache.Store(key, pairs)
	return pairs
}

// plainName makes MsgPack one with Msgpack, and UnsafeToUseLegacyTypeSystem with LegacyTypeSystem.
func plainName(field reflect.StructField) string {
	return strings.ToLower(strings.TrimPrefix(field.Name, "UnsafeToUse"))
}

var typeCache sync.Map // tftypes.Type by its JSON; a large provider repeats a few types 100,000 times

// copyType leaves a type that does not parse nil, which counts as dynamic.
func copyType(to reflect.Value, encoded []byte) {
	ty, ok := typeCache.Load(string(encoded))
	if !ok {
		parsed, err := tftypes.ParseJSONType(encoded) //nolint:staticcheck // plugin-go has no other way in.
		if err != nil {
			return
		}
		ty, _ = typeCache.LoadOrStore(string(encoded), parsed)
	}
	to.Set(reflect.ValueOf(ty))
}

// protoStep is a step of a path in either protocol's buffers. Only one getter has a value.
type protoStep interface {
	GetAttributeName() string
	GetElementKeyString() string
	GetElementKeyInt() int64
}

func pathOf(from reflect.Value) *tftypes.AttributePath {
	path := tftypes.NewAttributePath()
	steps := from.Elem().FieldByName("Steps")
	for i := range steps.Len() {
		step := steps.Index(i).Interface().(protoStep)
		selector := steps.Index(i).Elem().FieldByName("Selector")
		switch {
		case step.GetAttributeName() != "":
			path = path.WithAttributeName(step.GetAttributeName())
		case !selector.IsNil() && strings.HasSuffix(selector.Elem().Type().String(), "ElementKeyInt"):
			path = path.WithElementKeyInt(int(step.GetElementKeyInt()))
		default:
			path = path.WithElementKeyString(step.GetElementKeyString())
		}
	}
	return path
}
