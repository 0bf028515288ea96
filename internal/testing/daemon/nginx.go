//go:build unix

package daemon

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"testing"
)

// Nginx starts a reverse proxy with nginx's defaults in front of a URL, and returns a
// client that sends every request to it.
func Nginx(t testing.TB, upstream string) *http.Client {
	t.Helper()
	dir := Dir(t)
	socket := filepath.Join(dir, "nginx.sock")
	start(t, socket, fmt.Sprintf(`
		daemon off; master_process off; pid nginx.pid; events {}
		http {
			access_log off;
			client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
			server { listen unix:%s; location / { proxy_pass %s; } }
		}`, socket, upstream), "nginx", "-p", dir, "-e", "stderr", "-c")
	return &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
}
