package tfmsg

import (
	"regexp"
	"time"
)

// layouts are the ways in which providers commonly write a time.
var layouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05-0700", time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 MST",
	"2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05 -0700 MST", "2006/01/02 15:04:05", time.RFC850, time.RFC1123, time.RFC1123Z,
}

var (
	clock = regexp.MustCompile(`\d:\d\d:\d\d`)
	// A bare number is a time only by its name: seconds or milliseconds since 1970.
	timeName  = regexp.MustCompile(`(_at|_on|time|timestamp|date|updated|modified)$`)
	timeCount = regexp.MustCompile(`^1\d{9}(\d{3})?$`)
)

// laterTime finds a time, such as updated_at, that an apply has moved on.
func laterTime(e Evidence) Cause {
	if e.Check != ApplyResult {
		return ""
	}
	before, after := withoutSpace(e.Before.Text), withoutSpace(e.After.Text)
	if timeName.MatchString(e.Path) && timeCount.MatchString(before) && timeCount.MatchString(after) && len(before) == len(after) && after > before {
		return StaleComputed
	}
	const longest = 60
	if len(before) > longest || !clock.MatchString(before) {
		return ""
	}
	for _, layout := range layouts {
		first, errFirst := time.Parse(withoutSpace(layout), before)
		second, errSecond := time.Parse(withoutSpace(layout), after)
		if errFirst == nil && errSecond == nil && second.After(first) {
			return StaleComputed
		}
	}
	return ""
}
