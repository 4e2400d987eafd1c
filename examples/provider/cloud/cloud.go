// Package cloud is the fake cloud behind the example provider. It keeps its
// objects in memory, or in a folder when a CLI runs the provider in other processes.
package cloud

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// ErrNotFound is the error for an ID that no object has. IDs are case-sensitive.
var ErrNotFound = errors.New("not found")

// Object is any of the cloud's objects.
type Object struct {
	Tags   map[string]string
	Fields map[string]string
	Lists  map[string][]string
	Rules  []Rule
	// KeyCase is how the object treats the case of tag keys.
	KeyCase KeyCase
	// TagWrites counts the calls that changed tags after creation.
	TagWrites int
	// Lag is how many more reads will not find the object yet.
	Lag int
}

// Rule is a rule of a backup plan.
type Rule struct {
	Name, Schedule string
	Tags           map[string]string
}

// KeyCase is one way to treat the case of tag keys.
type KeyCase int

// The ways that real APIs have.
const (
	Exact     KeyCase = iota
	Preserved         // keys match in any case, and keep their first spelling
	Lowered           // keys match in any case, and come back in lower case
)

// Cloud is safe for concurrent use. The zero value is an empty one in memory.
type Cloud struct {
	// Dir, if set, is the folder that holds the objects.
	Dir    string
	memory sync.Map
}

func (c *Cloud) file(id string) string { return filepath.Join(c.Dir, hex.EncodeToString([]byte(id))) }

// Get returns a copy of an object.
func (c *Cloud) Get(id string) (*Object, error) {
	var data []byte
	var err error
	if c.Dir != "" {
		data, err = os.ReadFile(c.file(id))
	} else if stored, ok := c.memory.Load(id); ok {
		data, _ = stored.([]byte)
	}
	if errors.Is(err, fs.ErrNotExist) || (err == nil && data == nil) {
		return nil, fmt.Errorf("%q: %w", id, ErrNotFound)
	}
	var o Object
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	if o.Lag > 0 {
		o.Lag--
		return nil, cmp.Or(c.Put(id, &o), ErrNotFound)
	}
	return &o, err
}

// Put stores an object, whether or not it exists.
func (c *Cloud) Put(id string, o *Object) error {
	data, err := json.Marshal(o)
	if err != nil || c.Dir == "" {
		c.memory.Store(id, data)
		return err
	}
	return os.WriteFile(c.file(id), data, 0o600)
}

// Create stores a new object. One whose ID starts with "audited" gets a tag
// from the cloud's own scanner.
func (c *Cloud) Create(id string, o Object) error {
	if _, err := c.Get(id); err == nil {
		return fmt.Errorf("%q already exists", id)
	}
	tags := o.Tags
	o.Tags = map[string]string{}
	o.tag(tags, nil)
	if strings.HasPrefix(id, "audited") {
		o.Tags["audit:scan"] = ""
	}
	return c.Put(id, &o)
}

// Update edits an object.
func (c *Cloud) Update(id string, edit func(*Object)) error {
	o, err := c.Get(id)
	if err != nil {
		return err
	}
	edit(o)
	return c.Put(id, o)
}

// Delete removes an object, if it exists.
func (c *Cloud) Delete(id string) error {
	c.memory.Delete(id)
	if c.Dir == "" {
		return nil
	}
	return os.RemoveAll(c.file(id))
}

// Tag sets some tags, and then removes some.
func (c *Cloud) Tag(id string, set map[string]string, remove []string) error {
	return c.Update(id, func(o *Object) {
		o.TagWrites++
		o.tag(set, remove)
	})
}

// ReplaceTags replaces all the tags, whoever set them.
func (c *Cloud) ReplaceTags(id string, tags map[string]string) error {
	return c.Update(id, func(o *Object) {
		o.TagWrites++
		o.Tags = nil
		o.tag(tags, nil)
	})
}

func (o *Object) tag(set map[string]string, remove []string) {
	if o.Tags == nil {
		o.Tags = map[string]string{}
	}
	spelling := func(key string) string {
		for existing := range maps.Keys(o.Tags) {
			if o.KeyCase != Exact && strings.EqualFold(existing, key) {
				return existing
			}
		}
		if o.KeyCase == Lowered {
			return strings.ToLower(key)
		}
		return key
	}
	for k, v := range set {
		o.Tags[spelling(k)] = v
	}
	for _, k := range remove {
		delete(o.Tags, spelling(k))
	}
}
