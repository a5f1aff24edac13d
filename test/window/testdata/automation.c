// Preloaded into any build of the window, this lets WebKitWebDriver drive it. It
// links to nothing, so the programs that the window starts are not affected.
#define _GNU_SOURCE
#include <unistd.h>
#include <webkit2/webkit2.h>

static WebKitWebView *only_view;

static WebKitWebView *lend_view(WebKitAutomationSession *session, gpointer unused) { return only_view; }

static void accept_session(WebKitWebContext *context, WebKitAutomationSession *session, gpointer unused) {
	WebKitApplicationInfo *info = webkit_application_info_new();
	webkit_application_info_set_name(info, "paddock");
	webkit_automation_session_set_application_info(session, info);
	webkit_application_info_unref(info);
	g_signal_connect(session, "create-web-view", G_CALLBACK(lend_view), NULL);
}

// Wails makes its view with this function. Defined here, it wins over WebKit's.
GtkWidget *webkit_web_view_new_with_user_content_manager(WebKitUserContentManager *manager) {
	webkit_web_context_set_automation_allowed(webkit_web_context_get_default(), TRUE);
	g_signal_connect(webkit_web_context_get_default(), "automation-started", G_CALLBACK(accept_session), NULL);
	only_view = g_object_new(WEBKIT_TYPE_WEB_VIEW, "is-controlled-by-automation", TRUE, "user-content-manager", manager, NULL);
	return GTK_WIDGET(only_view);
}

static void check_thread(gpointer unused, GObject *request) {
	if (gettid() != getpid()) g_error("a request was freed off the main thread");
}

// Wails asks this once of each request. The page's requests have no body.
GInputStream *webkit_uri_scheme_request_get_http_body(WebKitURISchemeRequest *request) {
	g_object_weak_ref(G_OBJECT(request), check_thread, NULL);
	return NULL;
}
