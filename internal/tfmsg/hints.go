package tfmsg

// GuardWarning is the heading of fwguard's warning. Each line under it is "PATH: HINT ADVICE".
const GuardWarning = "The result differs from the plan"

// The hints. fwguard sees the prior value and the sensitive ones, so they say more than
// Terraform's error can. Users paste them from providers of any age, so their words must stay.
const (
	HintAsBefore   = "still has its value from before the update."
	HintPinned     = "was planned to keep its value, but changed."
	HintFilled     = "was not set, but came back with a value."
	HintDropped    = "was set, but came back empty."
	HintMasked     = "came back masked."
	HintEmptyLost  = "was set to an empty value, but came back null."
	HintReordered  = "came back in another order."
	HintPrecision  = "differs only in precision."
	HintSpace      = "differs only in trailing white space."
	HintJSON       = "is the same JSON in another form."
	HintJSONMember = "is JSON that has gained members."
	HintTime       = "is the same time in another form."
	HintDuration   = "is the same duration in another form."
	HintCase       = "differs only in letter case."
)

// Hints has the cause that each gives.
var Hints = map[string]Cause{
	HintAsBefore: WriteLost, HintPinned: StaleComputed, HintFilled: DefaultFilled, HintDropped: ValueDropped, HintMasked: ValueDropped,
	HintEmptyLost: NullVsEmpty, HintReordered: OrderChanged, HintPrecision: EquivalentText, HintSpace: EquivalentText, HintJSON: EquivalentText,
	HintJSONMember: JSONMemberAdded, HintTime: EquivalentText, HintDuration: EquivalentText, HintCase: LetterCase,
}
