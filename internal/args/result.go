package args

import (
	"slices"
	"strings"

	"github.com/agenda/agenda/internal/validation"
)

// maxErrorCount limits the errors that one reply lists.
const maxErrorCount = 30

// A Result is the outcome of [Decode].
type Result struct {
	Values      []Value  // the valid arguments, in declaration order
	IgnoredKeys []string // the top-level keys whose values were empty
	Undecodable bool     // the input was rejected as a whole, so Values is empty

	errors           validation.List
	hasOmittedErrors bool
	rejectedPaths    []string // the parameters whose values are missing from Values because of an error
}

// Err returns the call's errors, or nil.
func (r *Result) Err() error {
	if r.hasOmittedErrors {
		return append(slices.Clip(r.errors), validation.Invalid("", "only the first %d errors are listed", maxErrorCount))
	}
	return r.errors.Err()
}

// AddErrors adds the errors that a later stage found in Values. It skips those
// for a parameter that is already rejected, which that stage saw as absent.
func (r *Result) AddErrors(err error) {
	if err == nil {
		return
	}
	list, ok := err.(validation.List) //nolint:errorlint // unwrapping would discard the text around the list
	if !ok {
		list = validation.List{err}
	}
	previousPaths := r.rejectedPaths
	for _, err := range list {
		path := ""
		if e, ok := err.(*validation.ParamError); ok { //nolint:errorlint // a wrapper may hold other errors too
			path = e.Param
		}
		if !slices.ContainsFunc(previousPaths, func(rejected string) bool { return isWithinPath(path, rejected) }) {
			r.addError(err, path)
		}
	}
}

func (r *Result) addError(err error, rejectedPath string) {
	if len(r.errors) == maxErrorCount {
		r.hasOmittedErrors = true
		return
	}
	r.errors = append(r.errors, err)
	if rejectedPath != "" {
		r.rejectedPaths = append(r.rejectedPaths, rejectedPath)
	}
}

// isWithinPath reports whether path is ancestor, or a property or an item under it.
func isWithinPath(path, ancestor string) bool {
	rest, ok := strings.CutPrefix(path, ancestor)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
