// Package sdks has the API of each provider. The providers' SDKs are almost half of the
// program's size, so the window is built without them, with the tag "nosdks". It makes its
// few calls through the paddock command.
package sdks
