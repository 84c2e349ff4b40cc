//go:build purego || !(amd64 || arm64 || (wasm && go1.27))

package kernel

var available = []set{portable}
