package hashing_test

import "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

type obj = map[string]any

func optional(t schema.ValueType, elem any) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Elem: elem}
}

func str() *schema.Schema { return optional(schema.TypeString, nil) }

func block(attrs map[string]*schema.Schema) *schema.Resource { return &schema.Resource{Schema: attrs} }
