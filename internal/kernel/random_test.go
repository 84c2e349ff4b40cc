package kernel

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

// plainThreefry is Threefry-2×64 as its paper defines it, for any number of rounds.
func plainThreefry(rounds int, key Key, x, y uint64) [2]uint64 {
	turns := []int{16, 42, 12, 31, 16, 32, 24, 21}
	schedule := []uint64{key[0], key[1], key[0] ^ key[1] ^ 0x1BD11BDAA9FC1A22}
	x, y = x+key[0], y+key[1]
	for r := range rounds {
		x += y
		y = bits.RotateLeft64(y, turns[r%8]) ^ x
		if r%4 == 3 {
			n := r/4 + 1
			x, y = x+schedule[n%3], y+schedule[(n+1)%3]+uint64(n)
		}
	}
	return [2]uint64{x, y}
}

// The values are from the known-answer tests of Random123, which has none for 14 rounds.
func TestPlainThreefryGivesThePublishedAnswers(t *testing.T) {
	const ones = 1<<64 - 1
	inputs := []struct {
		key  Key
		x, y uint64
	}{
		{},
		{Key{ones, ones}, ones, ones},
		{Key{0xa4093822299f31d0, 0x082efa98ec4e6c89}, 0x243f6a8885a308d3, 0x13198a2e03707344},
	}
	for rounds, answers := range map[int][][2]uint64{
		13: {{0xf167b032c3b480bd, 0xe91f9fee4b7a6fb5}, {0xccdec5c917a874b1, 0x4df53abca26ceb01}, {0xc3aac71561042993, 0x3fe7ae8801aff316}},
		20: {{0xc2b6e3a8c2c69865, 0x6f81ed42f350084d}, {0xe02cb7c4d95d277a, 0xd06633d0893b8b68}, {0x263c7d30bb0f0af1, 0x56be8361d3311526}},
	} {
		for i, in := range inputs {
			if got := plainThreefry(rounds, in.key, in.x, in.y); got != answers[i] {
				t.Errorf("%d rounds of %#x gave %#x, want %#x", rounds, in, got, answers[i])
			}
		}
	}
}

func TestThreefryRunsFourteenRounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		key, first, slot := Key{random.Uint64(), random.Uint64()}, random.Uint64(), random.Uint64()
		if x, y := Threefry(key, first, slot); [2]uint64{x, y} != plainThreefry(14, key, first, slot) {
			t.Fatalf("the key %#x and the counter (%#x, %#x) gave %#x, %#x", key, first, slot, x, y)
		}
	}
}
