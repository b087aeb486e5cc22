package panel

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	sessionLifetime = 30 * 24 * time.Hour
	// returnCookieSuffix names the cookie with the page that was requested without a session.
	returnCookieSuffix = "_return"
	returnLifetime     = 15 * time.Minute
)

const contentSecurityPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// checkHostAndOrigin sets the security headers, and rejects DNS rebinding (a foreign
// Host header) and cross-site requests (a foreign Origin header).
func (p *panel) checkHostAndOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		// With no-referrer, the panel's own forms would send the Origin "null".
		header.Set("Referrer-Policy", "same-origin")
		switch {
		case !p.isAllowedHost(r):
			http.Error(w, "The panel is not served under this host name. Open the link that `parsemend serve` printed, or give it this address with --panel-url.", http.StatusForbidden)
		case !p.isAllowedOrigin(r):
			http.Error(w, "This request did not come from one of the panel's pages, so nothing was done. Behind a proxy, give `parsemend serve` the public address with --panel-url.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isAllowedHost checks the Host header. It ignores the port, which a tunnel or a
// container may change.
func (p *panel) isAllowedHost(r *http.Request) bool {
	name := extractHostname(r.Host)
	allowedHosts := []string{"localhost", extractHostname(p.URL.Host), extractHostname(p.Address)}
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok {
		allowedHosts = append(allowedHosts, extractHostname(local.String()))
	}
	ip, _ := netip.ParseAddr(name)
	return ip.IsLoopback() || slices.Contains(allowedHosts, name)
}

func extractHostname(hostPort string) string {
	return strings.ToLower((&url.URL{Host: hostPort}).Hostname())
}

// isAllowedOrigin checks the Origin header, which browsers send with every form POST.
func (p *panel) isAllowedOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return r.Method == http.MethodGet || r.Method == http.MethodHead
	}
	if strings.EqualFold(origin, p.URL.String()) {
		return true
	}
	// For the host of p.URL, accept only the configured scheme: a plain HTTP page can
	// be forged.
	return !strings.EqualFold(r.Host, p.URL.Host) && strings.EqualFold(origin, "http://"+r.Host)
}

// signIn exchanges the token for a session cookie, and redirects to remove the token
// from the URL.
func (p *panel) signIn(w http.ResponseWriter, r *http.Request) {
	if !hmac.Equal([]byte(r.URL.Query().Get("token")), []byte(p.Token)) {
		p.renderPage(w, http.StatusUnauthorized, page{Template: "sign-in", Title: "This link does not sign you in"})
		return
	}
	expiry := strconv.FormatInt(p.Now().Add(sessionLifetime).Unix(), 10)
	p.setCookie(w, p.getCookieName(), expiry+"."+p.computeSignature(expiry), sessionLifetime)
	p.setCookie(w, p.getCookieName()+returnCookieSuffix, "", -time.Second)
	http.Redirect(w, r, p.getReturnPath(r), http.StatusSeeOther)
}

// getReturnPath returns the page that was requested before signing in, or the issue list.
// The cookie has only the part after basePath, so it cannot lead to another host.
func (p *panel) getReturnPath(r *http.Request) string {
	if cookie, err := r.Cookie(p.getCookieName() + returnCookieSuffix); err == nil {
		if page, err := url.QueryUnescape(cookie.Value); err == nil && strings.HasPrefix(page, "/") && !strings.Contains(page, "/..") {
			return basePath + page
		}
	}
	return basePath + "/issues"
}

func (p *panel) signOut(w http.ResponseWriter, r *http.Request) error {
	p.setCookie(w, p.getCookieName(), "", -time.Second)
	return redirectTo(w, r, "/issues")
}

func (p *panel) requireSession(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if slices.ContainsFunc(r.CookiesNamed(p.getCookieName()), p.isValidSession) {
			next.ServeHTTP(w, r)
			return
		}
		if requested := strings.TrimPrefix(r.URL.RequestURI(), basePath); r.Method == http.MethodGet && requested != "/issues" {
			p.setCookie(w, p.getCookieName()+returnCookieSuffix, url.QueryEscape(requested), returnLifetime)
		}
		p.renderPage(w, http.StatusUnauthorized, page{Template: "sign-in", Title: "Sign in"})
	})
}

func (p *panel) isValidSession(c *http.Cookie) bool {
	expiry, signature, _ := strings.Cut(c.Value, ".")
	seconds, err := strconv.ParseInt(expiry, 10, 64)
	return err == nil && p.Now().Unix() < seconds && hmac.Equal([]byte(signature), []byte(p.computeSignature(expiry)))
}

func (p *panel) setCookie(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: basePath, MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: p.URL.Scheme == "https",
	})
}

// getCookieName depends on the token, because two trackers on one host share their
// cookies.
func (p *panel) getCookieName() string { return "parsemend_" + p.computeSignature("name")[:8] }

func (p *panel) computeSignature(message string) string {
	mac := hmac.New(sha256.New, []byte(p.Token))
	mac.Write([]byte(message))
	return hex.EncodeToString(mac.Sum(nil))
}
