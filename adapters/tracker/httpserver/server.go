// Package httpserver runs an HTTP server until its context is cancelled.
package httpserver

import (
	"context"
	"log"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"github.com/parecode/parecode/domain/common/fault"
)

// shutdownTimeout is how long in-flight requests may take to finish.
const shutdownTimeout = 10 * time.Second

// Server is a bound listener. The caller must close it unless Serve has run.
type Server struct {
	net.Listener
	// Address is the address for clients: the requested host (127.0.0.1 if that is the
	// unspecified address) and the port that was bound.
	Address string
}

// Listen binds host:port.
func Listen(ctx context.Context, address string) (Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return Server{}, fault.Unavailable.Errorf("Cannot listen on %s (%w). If parsemend serve is not running already, choose another address with --listen.", address, err)
	}
	host, _, _ := net.SplitHostPort(address)
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return Server{listener, net.JoinHostPort(host, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))}, nil
}

// Serve handles requests until ctx is cancelled, then shuts down gracefully.
func (s Server) Serve(ctx context.Context, handler http.Handler, logger zerolog.Logger) error {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      2 * time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          log.New(logger, "", 0),
	}
	serveErrors := make(chan error, 1)
	go func() { serveErrors <- server.Serve(s.Listener) }()
	select {
	case err := <-serveErrors:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close() // Aborted requests were never acknowledged.
	}
	return nil
}
