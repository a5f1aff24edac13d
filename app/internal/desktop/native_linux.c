//go:build production || dev || bindings

#include <malloc.h>

#include "_cgo_export.h"

static gboolean run(gpointer job) {
	runJob((uintptr_t)job);
	return G_SOURCE_REMOVE;
}

// The low priority puts a job after what Wails has queued, such as centring the window.
void schedule(uintptr_t job) { g_idle_add_full(G_PRIORITY_LOW, run, (gpointer)job, NULL); }

// main_window returns the one window that Wails has made.
GtkWindow *main_window(const char *title) {
	GtkWindow *found = NULL;
	GList *all = gtk_window_list_toplevels();
	for (GList *each = all; each; each = each->next) {
		if (g_strcmp0(gtk_window_get_title(each->data), title) == 0) found = each->data;
	}
	g_list_free(all);
	return found;
}

// These are the values of Go's choice. GTK's own responses, as for Esc, are negative.
enum { DECLINED, ACCEPTED, CHOSE_OTHER };

static void responded(GtkWidget *dialog, gint response, gpointer answer) {
	gtk_widget_destroy(dialog);
	answered((uintptr_t)answer, response > 0 ? response : DECLINED);
}

// show_dialog returns at once: a nested loop would keep the program from quitting.
void show_dialog(GtkWindow *parent, const char *heading, const char *detail,
	const char *offer, const char *other, const char *decline, uintptr_t answer) {
	GtkWidget *dialog = gtk_message_dialog_new(parent, GTK_DIALOG_MODAL, GTK_MESSAGE_OTHER, GTK_BUTTONS_NONE, "%s", heading);
	gtk_message_dialog_format_secondary_text(GTK_MESSAGE_DIALOG(dialog), "%s", detail);
	gtk_dialog_add_button(GTK_DIALOG(dialog), decline, GTK_RESPONSE_CANCEL);
	if (*other) gtk_dialog_add_button(GTK_DIALOG(dialog), other, CHOSE_OTHER);
	if (*offer) gtk_dialog_add_button(GTK_DIALOG(dialog), offer, ACCEPTED);
	gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_CANCEL);
	// The title is for window lists and screen readers.
	gtk_window_set_title(GTK_WINDOW(dialog), heading);
	g_signal_connect(dialog, "response", G_CALLBACK(responded), (gpointer)answer);
	gtk_widget_show(dialog);
}

void prefer_dark(gboolean dark) { g_object_set(gtk_settings_get_default(), "gtk-application-prefer-dark-theme", dark, NULL); }

// glibc keeps what SQLite has freed, in a heap for each thread.
void trim_heap(void) {
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}
