package table

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// marks is a set of decimal marks.
type marks uint8

const (
	point marks = 1 << iota
	comma
)

func (m marks) usual() byte {
	if m == comma {
		return ','
	}
	return '.'
}

// parse reads a decimal number. One too large for a float64 comes back as ±Inf.
func (m marks) parse(text []byte) (x float64, ok bool) {
	if x, n := scanDecimal(text, m.usual()); n > 0 && n == len(text) {
		return x, true
	}
	if m&point == 0 && bytes.IndexByte(text, '.') >= 0 {
		return 0, false
	}
	if m&comma != 0 {
		if i := bytes.IndexByte(text, ','); i >= 0 && i < len(text)-1 {
			text = append(make([]byte, 0, 32), text...)
			text[i] = '.'
		}
	}
	if x, ok = parseDecimal(text); ok || len(text) == 0 {
		return x, ok
	}
	return parseDecimal(bytes.Map(plainRune, bytes.TrimSpace(text)))
}

// isNumber reports whether text is a number with either decimal mark. It allocates nothing
// for a word or a gap, which a row may hold.
func isNumber(text []byte) bool {
	if !bytes.ContainsFunc(text, unicode.IsDigit) {
		return false
	}
	_, ok := (point | comma).parse(text)
	return ok
}

// plainRune replaces the typeset minus sign and Fortran's exponent letter.
func plainRune(r rune) rune {
	switch r {
	case '−':
		return '-'
	case 'D':
		return 'e'
	}
	return r
}

// parseDecimal is strconv.ParseFloat without Inf, NaN, hexadecimals and underscores.
func parseDecimal(text []byte) (float64, bool) {
	if len(text) == 0 || text[len(text)-1] > '9' || len(text) > 3 && (text[1]|0x20 == 'x' || text[2]|0x20 == 'x') {
		return 0, false
	}
	x, err := strconv.ParseFloat(string(text), 64)
	return x, (err == nil || errors.Is(err, strconv.ErrRange)) && bytes.IndexByte(text, '_') < 0
}

// value reads a cell that should be a number.
func (m marks) value(text []byte) (float64, error) {
	if x, ok := truth(text); ok {
		return x, nil
	}
	x, ok := m.parse(text)
	switch {
	case ok && m == point|comma && mayBeGrouped(text):
		return 0, ErrMalformed.errorf("the mark in %.40q may be a decimal mark or a thousands separator; %s", text, markAdvice)
	case ok && math.Abs(x) <= MaxMagnitude:
		return x, nil
	case ok:
		return 0, tooLarge(string(text))
	case isMissing(text):
		return 0, incomplete(text)
	case isNumber(text):
		return 0, ErrMalformed.errorf("%.40q may have a thousands separator or another decimal mark than the rest; save the numbers with decimal points and no grouping", text)
	case isDressed(text):
		return 0, ErrNotNumber.errorf("%.40q is not a plain number, as it has a unit or a thousands separator", text)
	}
	return 0, ErrNotNumber.errorf("%.40q is not a number", text)
}

// truth reads True as 1 and False as 0, in any letter case.
func truth(text []byte) (x float64, ok bool) {
	if bytes.EqualFold(text, []byte("true")) {
		return 1, true
	}
	return 0, bytes.EqualFold(text, []byte("false"))
}

// isMissing reports whether text is a way to write that there is no finite value.
func isMissing(text []byte) bool {
	switch strings.ToLower(string(bytes.TrimLeft(bytes.TrimSpace(text), "+-"))) {
	case "", ".", "?", "na", "n/a", "<na>", "nan", "null", "none", `\n`, "inf", "infinity", "#n/a", "#name?":
		return true
	}
	// The other errors of spreadsheets, in any language, have the form of #DIV/0! and #SPILL!.
	return bytes.HasPrefix(text, []byte("#")) && bytes.HasSuffix(text, []byte("!")) &&
		!bytes.ContainsFunc(text, func(r rune) bool { return unicode.IsLower(r) || r == ' ' })
}

// isDressed reports whether text is a number with a currency, a unit or grouped digits.
// Such a column is neither safe to read nor a column of labels.
func isDressed(text []byte) bool {
	s := strings.TrimLeftFunc(string(text), func(r rune) bool {
		return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) || strings.ContainsRune("+-−('<>=\"", r)
	})
	digits := strings.TrimRightFunc(s, func(r rune) bool { return r < '0' || r > '9' })
	if unit := s[len(digits):]; len(strings.Fields(unit)) > 1 ||
		unit != "" && unit[0]|0x20 >= 'a' && unit[0]|0x20 <= 'z' && !strings.ContainsAny(digits, ".,") {
		return false // 12 Main Street, 3rd
	}
	groups := strings.FieldsFunc(digits, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".,'’", r) })
	for i, group := range groups {
		if !isDigits(group) || i > 0 && i < len(groups)-1 && len(group) != 3 {
			return false // a date or a version
		}
	}
	return len(groups) > 0
}

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// appendNumber appends the shortest digits that read back as x. A whole number that fits
// in an int64 has no exponent.
func appendNumber(dst []byte, x float64) []byte {
	if size := math.Abs(x); size >= 1e-4 && size < 1<<63 || x == 0 {
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, x, 'e', -1, 64)
}
