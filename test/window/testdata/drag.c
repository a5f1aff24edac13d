/* A button in the screen's top left corner, from which the file URI argv[1] can be
   dragged as from a file manager. */
#include <gtk/gtk.h>

static void give(GtkWidget *source, GdkDragContext *drag, GtkSelectionData *data, guint info, guint time, char *uri) {
	gtk_selection_data_set_uris(data, (char *[]){uri, NULL});
}

int main(int argc, char **argv) {
	gtk_init(NULL, NULL);
	GtkWidget *window = gtk_window_new(GTK_WINDOW_POPUP), *button = gtk_button_new_with_label("file");
	gtk_container_add(GTK_CONTAINER(window), button);
	gtk_drag_source_set(button, GDK_BUTTON1_MASK, NULL, 0, GDK_ACTION_COPY);
	gtk_drag_source_add_uri_targets(button);
	g_signal_connect(button, "drag-data-get", G_CALLBACK(give), argv[1]);
	gtk_widget_show_all(window);
	gdk_display_sync(gdk_display_get_default());
	g_print("ready\n");
	gtk_main();
}
