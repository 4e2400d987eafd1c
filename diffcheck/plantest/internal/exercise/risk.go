package exercise

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
)

// This file says what an edit must not do. Each rule comes from harm that an edit has done.

var (
	// A flag of this kind can keep the object from being deleted, or delete more than the object.
	guardsDeletion = regexp.MustCompile(`delet|destroy|protect|retain|purge|immutable|prevent|abandon|skip_drop|cascade|(^|_)(keep|lock|locked)(_|$)`)
	// An attribute of this kind says where the object lies. Without it, the object may apply to everything.
	namesAnother = regexp.MustCompile(`(^|_)(id|arn|uuid|parent|namespace|project|tenant|account|organization|org)$`)
	// A value of this kind names something outside, which the server may contact, read or grant rights to.
	namesOutside = regexp.MustCompile(`(^|_)(id|arn|uuid|guid|host|hostname|server|url|uri|endpoint|address|addr|ip|ipv4|ipv6|cidr|cidr_block|port|` +
		`email|mail|phone|domain|fqdn|dns|nameserver|webhook|proxy|issuer|user|username|owner|member|principal|recipient|` +
		`file|filename|source|destination|dir|directory|path|command|cmd|script|image|repo|repository|bucket)(e?s)?$`)
	// Such a text is an address of some kind, whatever its attribute is called.
	looksLikeAddress = regexp.MustCompile(`://|@|\w\.\w|^arn:|^[0-9a-fA-F:-]{16,}$|::|^/|localhost`)
)

// isLeftAlone reports a slot that no edit may touch, with all that it holds.
func (p *planner) isLeftAlone(slot *draft.Shape) bool {
	if slot.InTimeouts() || p.isSkipped(slot) {
		return true
	}
	if slot.Parent == p.block.root {
		// Beside the provider's own value, such as a namespace, the object may be out of the provider's reach.
		inProvider := p.providerBlock.HasAttribute(slot.Name)
		if p.block.dynamic[slot.Name] || (inProvider && p.block.base.Parts[slot.Name] == nil) || p.isIgnored(slot) {
			return true
		}
	}
	return isDeletionFlag(slot)
}

func isDeletionFlag(slot *draft.Shape) bool {
	isPolicy := slot.Type == cty.String && strings.HasSuffix(slot.Name, "_policy")
	if slot.Type == cty.Bool || isPolicy {
		return guardsDeletion.MatchString(slot.Name)
	}
	return strings.Contains(slot.Name, "destroy") // such as a time to wait before it
}

func (p *planner) isSkipped(slot *draft.Shape) bool {
	return slices.Contains(p.opts.Skip, p.target.Type+"."+slot.Path())
}

// isIgnored reports what ignore_changes covers: an edit of it is rightly never sent.
func (p *planner) isIgnored(slot *draft.Shape) bool {
	resource := p.block.instance.Node.Resource
	return resource.IgnoreAll || slices.ContainsFunc(resource.Ignore, func(path cty.Path) bool {
		return path.HasPrefix(cty.GetAttrPath(slot.Name))
	})
}

// isName reports a text that tells the object from others. It is edited last and alone, and keeps its token.
func (p *planner) isName(part *draft.Draft) bool {
	if at := p.block.nameOf(); at != nil && p.block.base.At(at) == part {
		return true
	}
	return part.Shape.Type == cty.String && !isProse(part.Shape) && p.block.holdsToken(part, p.token, nil)
}

// isPinned reports a configured part that must stay: it is, or holds, a name, a reference or what is left alone.
func (p *planner) isPinned(part *draft.Draft) bool {
	slot := part.Shape
	if p.isName(part) || p.block.origins[part].isReference() || namesAnother.MatchString(slot.Name) {
		return true
	}
	inProvider := slot.Parent == p.block.root && slot.Type == cty.String && p.providerBlock.HasAttribute(slot.Name)
	if inProvider || (slot.Name != "" && p.isLeftAlone(slot)) {
		return true
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(part.Parts)), p.isPinned)
}

// mayInvent is false for a leaf whose values only the author can know to be harmless.
func mayInvent(leaf *draft.Shape) bool {
	name := leaf.Named().Name
	return leaf.Type == cty.Bool || (!namesOutside.MatchString(name) && !namesAnother.MatchString(name))
}
