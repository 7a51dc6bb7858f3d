package postgres_test

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A proxy injects network faults.
type proxy struct {
	url              string
	dropsRequests    atomic.Bool // drops all that clients send
	dropsCommitReply atomic.Bool // passes the next commit on, but not its reply
}

func newProxy(t *testing.T, target string) *proxy {
	u, err := url.Parse(target)
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, listener.Close()) })
	server := u.Host
	u.Host = listener.Addr().String()
	p := &proxy{url: u.String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.forwardConnection(t, client, server)
		}
	}()
	return p
}

func (p *proxy) forwardConnection(t *testing.T, client net.Conn, address string) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	for buffer := make([]byte, 1<<16); err == nil; {
		var n int
		n, err = client.Read(buffer)
		if bytes.Contains(buffer[:n], []byte("commit\x00")) && p.dropsCommitReply.CompareAndSwap(true, false) {
			_ = client.Close()
		}
		if !p.dropsRequests.Load() {
			_, _ = server.Write(buffer[:n])
		}
	}
}
