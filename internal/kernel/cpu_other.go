//go:build purego || !(amd64 || arm64)

package kernel

var available = []set{portable}
