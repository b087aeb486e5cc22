package trackercli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net"
	"net/url"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/issue"
)

// addressFlags say where serve listens and where it is reached, which is the host of each
// DSN.
type addressFlags struct {
	Listen   listenAddress `default:"127.0.0.1:9447" env:"PARSEMEND_LISTEN" placeholder:"HOST:PORT" help:"The address of serve (default: ${default})."`
	PanelURL originURL     `env:"PARSEMEND_PANEL_URL" placeholder:"URL" help:"The public URL of serve, if it is behind a proxy or has another name. Links and DSNs use it."`
}

// formatDSN returns the DSN of project on the server that the user is logged in to, or
// else on the local one.
func (f addressFlags) formatDSN(services Services, project issue.Project) string {
	if remote, err := url.Parse(services.GetRemoteURL()); err == nil && remote.Host != "" {
		return project.DSN(*remote)
	}
	return project.DSN(cmp.Or(url.URL(f.PanelURL), url.URL{Scheme: "http", Host: string(f.Listen)}))
}

// listenAddress is host:port. The host defaults to loopback, so network exposure is
// opt-in.
type listenAddress string

func (a *listenAddress) UnmarshalText(raw []byte) error {
	host, port, err := net.SplitHostPort(string(raw))
	if err != nil {
		host = ""
		port = string(raw)
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fault.Invalid.Errorf("%q is not an address such as 127.0.0.1:9447", raw)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	*a = listenAddress(net.JoinHostPort(host, port))
	return nil
}

// byteSize is a byte count parsed from text such as 500MB or 10GiB.
type byteSize int64

func (s *byteSize) UnmarshalText(raw []byte) error {
	const minBytes = 1 << 20
	n, err := humanize.ParseBytes(string(raw))
	if err != nil || n < minBytes || n > math.MaxInt64 {
		return fault.Invalid.Errorf("%q is not a size of 1MiB or more, such as 500MB or 10GiB", raw)
	}
	*s = byteSize(n)
	return nil
}

// originURL is a scheme and host, serialized like a browser's Origin header.
type originURL url.URL

func (o *originURL) UnmarshalText(raw []byte) error {
	u, err := url.Parse(strings.ToLower(strings.TrimSpace(string(raw))))
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return fault.Invalid.Errorf("%q is not a scheme and a host alone, such as https://errors.example.com", raw)
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	*o = originURL{Scheme: u.Scheme, Host: strings.TrimSuffix(u.Host, defaultPort)}
	return nil
}

// ServeOptions are the flags of serve.
type ServeOptions struct {
	Address  string
	MaxBytes int64
	MaxRate  int
	Cwd      string
	// PanelURL is zero if the panel is opened at Address.
	PanelURL url.URL
	NewToken bool
}

type serveCmd struct {
	addressFlags
	checkoutFlag
	NewToken bool     `help:"Make a new sign-in link, and sign every browser out."`
	MaxSize  byteSize `default:"2GiB" env:"PARSEMEND_MAX_SIZE" placeholder:"SIZE" help:"Past this size, delete the largest project's oldest data (default: ${default})."`
	MaxRate  uint32   `default:"5000" env:"PARSEMEND_MAX_RATE" placeholder:"N" help:"Take at most N envelopes a second from a project; 0 is no limit (default: ${default})."`
}

func (c serveCmd) Run(ctx context.Context, s Services) error {
	return s.ServeHTTP(ctx, ServeOptions{
		Address: string(c.Listen), MaxBytes: int64(c.MaxSize), MaxRate: int(c.MaxRate),
		Cwd: c.Cwd, PanelURL: url.URL(c.PanelURL), NewToken: c.NewToken,
	})
}

// PrintServerInfo prints the listen address, the panel's sign-in URL and the DSN of
// each project.
func (c Console) PrintServerInfo(address, panelLink string, publicURL url.URL, projects []issue.Project) {
	fmt.Fprintf(c.Out, "Listening on http://%s\nPanel: %s\n", address, panelLink)
	for _, project := range projects {
		fmt.Fprintf(c.Out, "DSN of %s: %s\n", project.Slug, project.DSN(publicURL))
	}
	if len(projects) == 0 {
		fmt.Fprintln(c.Out, noProjectsMessage)
	}
}
