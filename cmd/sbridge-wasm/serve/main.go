// Serve builds the WebAssembly module, and serves it on localhost with its wrapper and
// its page. With -o it writes them to a folder instead. Run it inside the repository:
//
//	go run ./cmd/sbridge-wasm/serve [-port N | -o DIR]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	out := flag.String("o", "", "write the static files into `DIR`, and do not serve them")
	port := flag.Int("port", 8080, "serve on port `N` of localhost; 0 picks a free one")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	if *out != "" {
		err = build(ctx, *out)
	} else {
		err = serve(ctx, *port)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "serve:", err)
		os.Exit(1)
	}
}

// serve builds the files in a temporary folder, and serves them until ctx is done.
func serve(ctx context.Context, port int) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return fmt.Errorf("%w; choose another port with -port", err)
	}
	defer listener.Close()
	dir, err := os.MkdirTemp("", "sbridge-web-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := build(ctx, dir); err != nil {
		return err
	}
	files := http.FileServer(http.Dir(dir))
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache") // or a browser may mix the files of two builds
		files.ServeHTTP(w, r)
	})}
	context.AfterFunc(ctx, func() { server.Close() })
	fmt.Printf("Open http://%s/ in a browser. Ctrl-C stops the server.\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
