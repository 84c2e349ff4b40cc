package table

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// scanDecimal reads the number at the start of text and returns its length, or 0 to leave
// it to strconv. It rounds exactly as strconv does, and exists because strconv's loop over
// the digits alone takes half the time of reading a table.
//
// It takes up to 19 significant digits, 27 decimal places and no positive power of ten.
func scanDecimal(text []byte, mark byte) (x float64, n int) {
	if len(text) == 0 {
		return 0, 0
	}
	var minus int
	if text[0] == '-' {
		minus = 1
	}
	var digits uint64
	for n = minus; n < len(text) && text[n]-'0' < 10; n++ {
		digits = 10*digits + uint64(text[n]-'0')
	}
	whole, places := n-minus, 0
	if whole == 0 || whole > 19 {
		return 0, 0
	}
	if n < len(text) && text[n] == mark {
		n++
		for run := 8; run == 8; n, places = n+run, places+run {
			if cap(text)-n < 8 {
				return 0, 0
			}
			var value uint64
			value, run = leadingDigits(binary.LittleEndian.Uint64(text[n:n+8]), len(text)-n)
			over, shifted := bits.Mul64(digits, powersOf5[run]<<run)
			if digits = shifted + value; over != 0 || shifted >= 1e19 {
				return 0, 0
			}
		}
		if places == 0 {
			return 0, 0
		}
	}
	if e := text[n:]; len(e) >= 4 && e[0]|0x20 == 'e' && e[2]-'0' < 10 && e[3]-'0' < 10 && (e[1] == '-' || e[1] == '+') {
		// The signs lie either side of the comma in ASCII.
		places, n = places+(int(e[1])-',')*int(10*(e[2]-'0')+e[3]-'0'), n+4
	}
	if uint(places) >= uint(len(powersOf5)) {
		return 0, 0
	}
	if digits < 1<<53 && places <= 22 {
		x = float64(int64(digits)) / math.Pow10(places) // both are exact
	} else {
		x = divideBy10s(digits, places)
	}
	return math.Float64frombits(math.Float64bits(x) | uint64(minus)<<63), n
}

// leadingDigits returns the value and the count of the digits at the start of eight
// little-endian bytes, of which only the first most count.
func leadingDigits(text uint64, most int) (value uint64, count int) {
	const each = 0x0101010101010101
	text ^= '0' * each
	count = min(most, bits.TrailingZeros64((text+(0x80-10)*each|text)&(0x80*each))/8)
	text <<= uint(64 - 8*count)
	text = text * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	text = text * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return text * (10000<<32 + 1) >> 32, count
}

// powersOf5 are those that fit in 63 bits.
var powersOf5 = func() (p [28]uint64) {
	p[0] = 1
	for k := 1; k < len(p); k++ {
		p[k] = 5 * p[k-1]
	}
	return p
}()

// divideBy10s returns the float64 nearest to n / 10^k.
func divideBy10s(n uint64, k int) float64 {
	// Take 62 or 63 bits of the quotient, with the last set if any more would follow.
	a, b := bits.LeadingZeros64(n), bits.LeadingZeros64(powersOf5[k])
	q, rest := bits.Div64(n<<a>>2, n<<a<<62, powersOf5[k]<<b)
	return float64(int64(q|min(rest, 1))) * math.Float64frombits(uint64(1023-k-62-a+b)<<52)
}
