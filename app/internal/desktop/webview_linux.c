//go:build production || dev || bindings

#include <webkit2/webkit2.h>

#include "_cgo_export.h"

// Wails 2.17 serves the page's files on other threads, and drops its reference to each request
// there. If that is the last one, WebKit frees the request off the main thread, which can crash
// the window (https://github.com/wailsapp/wails/issues/5557, fixed only in Wails 3).

static void reference_changed(gpointer unused, GObject *request, gboolean is_last);

static gboolean release(gpointer request) {
	g_object_remove_toggle_ref(request, reference_changed, NULL);
	return G_SOURCE_REMOVE;
}

static void reference_changed(gpointer unused, GObject *request, gboolean is_last) {
	if (is_last) g_idle_add(release, request);
}

static void serve(WebKitURISchemeRequest *request, gpointer wails_handler) {
	g_object_add_toggle_ref(G_OBJECT(request), reference_changed, NULL);
	// WebKit caches these, so that Wails's threads only read copies.
	webkit_uri_scheme_request_get_uri(request);
	webkit_uri_scheme_request_get_http_method(request);
	webkit_uri_scheme_request_get_http_headers(request);
	((WebKitURISchemeRequestCallback)wails_handler)(request, NULL);
}

// The linker's --wrap sends Wails's call to the second function, and makes the first WebKit's own.
typeof(webkit_web_context_register_uri_scheme) __real_webkit_web_context_register_uri_scheme;

void __wrap_webkit_web_context_register_uri_scheme(WebKitWebContext *context, const gchar *scheme,
	WebKitURISchemeRequestCallback handler, gpointer unused, GDestroyNotify unused_destroy) {
	__real_webkit_web_context_register_uri_scheme(context, scheme, serve, handler, NULL);
}

static gboolean reload(gpointer view) {
	webkit_web_view_load_uri(view, "wails://wails/");
	return G_SOURCE_REMOVE;
}

// The pause keeps a page that always crashes from taking a whole processor.
static void page_ended(WebKitWebView *view, WebKitWebProcessTerminationReason reason, gpointer unused) {
	pageCrashed();
	g_timeout_add_seconds(1, reload, view);
}

// reload_after_crashes finds the web view among a widget and its descendants.
void reload_after_crashes(GtkWidget *widget, gpointer unused) {
	if (WEBKIT_IS_WEB_VIEW(widget)) {
		g_signal_connect(widget, "web-process-terminated", G_CALLBACK(page_ended), NULL);
	} else if (GTK_IS_CONTAINER(widget)) {
		gtk_container_foreach(GTK_CONTAINER(widget), reload_after_crashes, NULL);
	}
}
