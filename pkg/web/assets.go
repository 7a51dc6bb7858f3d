package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"sync"
)

//go:embed static templates
var files embed.FS

// getTemplates parses on first use, so that importing the package adds nothing to a program's start-up.
var getTemplates = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(files, "templates/*.html"))
})

// getAssetVersion returns a digest of the static files. Their URLs include it, so browsers can cache them.
var getAssetVersion = sync.OnceValue(func() string {
	digest := sha256.New()
	names, _ := fs.Glob(files, "static/*") // the pattern is valid
	for _, name := range names {
		content, _ := files.ReadFile(name) // Glob found it
		digest.Write(content)
	}
	return hex.EncodeToString(digest.Sum(nil)[:6])
})

func serveAsset(w http.ResponseWriter, r *http.Request, name string) {
	content, err := files.ReadFile("static/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	// The system's MIME table is wrong for scripts on some Windows machines.
	contentTypes := map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	w.Header().Set("Cache-Control", "private, max-age=86400")
	_, _ = w.Write(content) // an error means that the browser has gone
}
