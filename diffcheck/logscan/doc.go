// Package logscan finds consistency errors in the output of Terraform 0.6 and
// later and of OpenTofu: errors, warnings in debug logs, and -json output.
//
// It reads text as people paste it: wrapped, quoted, coloured, prefixed by a CI
// system, or through Markdown.
//
// # How it reads
//
// Take these lines from a CI log:
//
//	12:00:01 │ When applying changes to acme\_job.x, provider "acme" produced an
//	12:00:01 │ unexpected new value: .mode: was null, but now cty.StringVal("any").
//
// Skim. Each line is searched for a few keywords, such as "produced". A line without
// one is kept only in case the next few turn out to continue it. (scan.go, internal/keyword)
//
// Clean. Around a keyword, each line loses what was added on its way: here the time,
// the bar and Markdown's backslash. (internal/clean)
//
//	When applying changes to acme_job.x, provider "acme" produced an
//	unexpected new value: .mode: was null, but now cty.StringVal("any").
//
// Squeeze. Wrapping adds and loses white space, and Markdown underscores, so parsing
// works on a copy without them. Each position in it leads back to the full text. (text.go)
//
//	Whenapplyingchangestoacmejob.x,provider"acme"producedanunexpectednewvalue:.mode:wasnull,…
//
// Parse. The opening words tell the check and where the address is. (messages.go,
// sentences.go, warning.go, legacy.go) The rest is matched against the table of
// Terraform's messages, here "was null, but now %v". (problem.go, formats.go, value.go)
//
// Explain. The table's rule for that message gives the cause: default-filled. Findings
// about a list wait for their neighbours, which may show a reorder. (output.go)
package logscan
