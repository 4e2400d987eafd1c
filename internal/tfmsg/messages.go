// Package tfmsg is the one table of Terraform's consistency messages. diffcheck prints
// through it and logscan reads through it. Whatever else has to know which message a
// finding holds asks [Parse].
package tfmsg

// Kind groups the messages that a baseline takes for one. The names are stored.
type Kind string

// The kinds.
const (
	KindActionChanged   Kind = "action-changed"
	KindBecameUnknown   Kind = "became-unknown"
	KindBecamePresent   Kind = "became-present"
	KindBecameAbsent    Kind = "became-absent"
	KindValueChanged    Kind = "value-changed"
	KindElementAppeared Kind = "element-appeared"
	KindElementVanished Kind = "element-vanished"
	KindLengthChanged   Kind = "length-changed"
	KindNotConfigured   Kind = "not-configured"
	KindNotAsConfigured Kind = "not-as-configured"
	KindOther           Kind = "other"
)

// The messages that follow a path. A hole in a format is one of:
//
//	%v  a cty value, in Go syntax     %w  a nesting mode
//	%k  an index or a quoted key      %r  "Root object" at the root, else nothing
//	%d  a number                      %s  any text
//
// Where two formats fit one text, the narrower comes first.
var (
	BecamePresent = add("%r was absent, but now present", KindBecamePresent, blockAppeared)
	BecameAbsent  = add("%r was present, but now absent", KindBecameAbsent, blockVanished)
	BecameUnknown = add("was known, but now unknown", KindBecameUnknown, always(KnownBecameUnknown))
	WasNull       = add("was null, but now %v", KindBecamePresent, byValues)
	NowNull       = add("was %v, but now null", KindBecameAbsent, byValues)
	ValueChanged  = add("was %v, but now %v", KindValueChanged, byValues)

	SensitiveChanged = add("inconsistent values for sensitive attribute", KindValueChanged, always(SensitiveHidden))
	WrongType        = add("wrong final value type: %s", KindValueChanged, nil)
	NotAsPromised    = add("final value %v does not conform to planning placeholder %v", KindValueChanged, nil)

	BlockCountChanged = add("block count changed from %d to %d", KindLengthChanged, lastBlockVanished)
	BlockSetGrew      = add("block set length changed from %d to %d", KindLengthChanged, nil)
	SetGrew           = add("length changed from %d to %d", KindLengthChanged, nil)
	BlockKeyVanished  = add("block key %k has vanished", KindElementVanished, afterApply(ValueDropped))
	BlockKeyAppeared  = add("new block key %k has appeared", KindElementAppeared, nil)
	ElementVanished   = add("element %k has vanished", KindElementVanished, nil)
	ElementAppeared   = add("new element %k has appeared", KindElementAppeared, tagAppeared)
	PlannedElement    = add("planned set element %v does not correlate with any element in actual", KindElementVanished, nil)
	ActualElement     = add("actual set element %v does not correlate with any element in plan", KindElementAppeared, nil)

	PlannedAbsent  = add("planned for absence but config wants existence", KindOther, byValues)
	PlannedPresent = add("planned for existence but config wants absence", KindOther, nil)
	// Older releases have these spellings.
	_ = add("planned for absense but config wants existence", KindOther, nil)
	_ = add("planned for existence but config wants absense", KindOther, nil)

	UnknownDynamicBlock = add("planned value %v for unknown dynamic block", KindOther, nil)
	NotComputedValue    = add("planned value %v for a non-computed attribute", KindNotConfigured, always(NotComputed))
	NotConfigNorPrior   = add("planned value %v does not match config value %v nor prior value %v", KindNotAsConfigured, byConfig)
	NotConfig           = add("planned value %v does not match config value %v", KindNotAsConfigured, byConfig)

	SensitiveNotComputed       = add("sensitive planned value for a non-computed attribute", KindNotConfigured, always(NotComputed))
	SensitiveNotConfigNorPrior = add("sensitive planned value does not match config value nor prior value", KindNotAsConfigured, byConfig)
	SensitiveNotConfig         = add("sensitive planned value does not match config value", KindNotAsConfigured, byConfig)

	UnknownBlocks = add("attribute representing nested block must not be unknown itself; set nested attribute values to unknown instead", KindOther, nil)
	UnknownBlock  = add("element representing nested block must not be unknown itself; set nested attribute values to unknown instead", KindOther, nil)
	NullBlocks    = add("attribute representing a %w of nested blocks must be empty to indicate no blocks, not null", KindOther, byValues)

	BlockCountDisagrees = add("block count in plan (%d) disagrees with count in config (%d)", KindOther, nil)
	CountDisagrees      = add("count in plan (%v) disagrees with count in config (%v)", KindOther, nil)
	_                   = add("count in plan (%d) disagrees with count in config (%d)", KindOther, nil)
	BlockKeyUnwanted    = add("block key %k from plan is not present in config", KindOther, nil)
	BlockKeyUnplanned   = add("block key %k from config is not present in plan", KindOther, nil)
	MapKeyUnwanted      = add("map key %k from plan is not present in config", KindOther, nil)
	MapKeyUnplanned     = add("map key %k from config is not present in plan", KindOther, nil)

	PlannedUnknown   = add("planned unknown for configured value", KindOther, nil)
	PlannedWriteOnly = add("planned value for write-only attribute is not null", KindOther, nil)

	// Other releases print these, and diffcheck does not.
	_ = add("configuration present for computed attribute", KindOther, nil)
	_ = add("null block value after apply", KindOther, nil)
	_ = add("planned unknown value for non-computed block", KindOther, nil)
	_ = add("planned unknown value for configured block", KindOther, nil)
)

// The messages that stand for a sentence of their own. In Sentence, %a is the
// resource's address, and %p its address and a path.
var (
	ProviderChangedAction = add("changed the planned action from %s to %s", KindActionChanged, nil)
	ActionChanged         = add("the planned action changed from %s to %s", KindActionChanged, nil)

	StillUnknown = addSentence(UnknownAfterApply, "the provider still indicated an unknown value", "indicated an unknown value for %p. All values", always(UnknownLeft))
	NullObject   = addSentence(ApplyResult, "the provider returned a null object", "the provider returned a null object for %a. Only destroying", nil)
	LiveObject   = addSentence(ApplyResult, "the provider returned a non-null object", "the provider returned a non-null object for %a. Destroying should", nil)

	NonNullDestroy = addSentence(InvalidPlan, "planned a non-null destroy value", "planned a non-null destroy value for %a. This is a bug", nil)
	NoSuchPath     = addSentence(InvalidPlan, "requires replacement for a non-existent attribute path", `has indicated "requires replacement" on %a for a non-existent`, nil)

	WriteOnlyInPlan    = addWriteOnly(InvalidPlan, "during planning")
	WriteOnlyInResult  = addWriteOnly(InvalidObject, "after apply")
	WriteOnlyInRefresh = addWriteOnly(InvalidObject, "during refresh")
	WriteOnlyInImport  = addWriteOnly(InvalidObject, "during import")
	WriteOnlyInUpgrade = addSentence(InvalidObject, "returned a value for the write-only attribute", `returned a value for the write-only attribute "%p". Write-only`, nil)

	_              = addSentence(InvalidObject, "produced an invalid nil value after apply", "produced an invalid nil value after apply for %a. This is a bug", nil)
	_              = addSentence(InvalidObject, "produced an invalid value", "produced an invalid value for %p. This is a bug", nil)
	NullData       = addSentence(InvalidObject, "produced a null value", "produced a null value for %a. This is a bug", nil)
	NotWhollyKnown = addSentence(InvalidObject, "produced a value that is not wholly known", "produced a value for %a that is not wholly", nil)

	UnknownIdentity = addSentence(InvalidIdentity, "returned an identity with unknown values", "returned an identity with unknown values for %a. This is a bug", nil)
	_               = addSentence(InvalidIdentity, "returned an identity with marks", "returned an identity with marks for %a. This is a bug", nil)
	_               = addSentence(InvalidIdentity, "returned an identity that doesn't match the identity schema", "returned an identity for %a that doesn't match", nil)
	_               = addSentence(InvalidIdentity, "returned a different identity", "returned a different identity for %a than the previously", nil)
	// Both SDKs print this one themselves, followed by the two identities.
	IdentityChanged = add("returned a different identity than the previously stored one", KindOther, nil)
)

// FunctionChanged is what Terraform says of a provider's function that gives two results for one input.
const FunctionChanged = "function returned an inconsistent result"

// The reasons of "diffs didn't match during apply".
var (
	LegacyReplacement = add("diff RequiresNew; old: %s, new: %s", KindOther, always(ReplacementChanged))
	LegacyDestroy     = add("diff: Destroy; old: %s, new: %s", KindOther, nil)
	LegacyMismatch    = add("attribute mismatch: %s", KindOther, nil)
	LegacyExtra       = add("extra attributes: %s", KindOther, nil)
)

func addWriteOnly(check Check, when string) *Message {
	const start = "returned a value for the write-only attribute"
	return addSentence(check, start+" "+when, start+` "%p" `+when, nil)
}
