package desktop

import "io/fs"

// graphics is how WebKitGTK should draw.
type graphics string

const (
	accelerated graphics = "accelerated"
	// With no GPU, emulating one is slower than plain drawing.
	noGPU graphics = "no GPU"
	// On NVIDIA's own driver, shared GPU buffers leave the window blank.
	nvidia graphics = "NVIDIA workaround"
)

func graphicsOf(root fs.FS) graphics {
	if _, err := fs.Stat(root, "sys/module/nvidia"); err == nil {
		return nvidia
	}
	if gpus, _ := fs.Glob(root, "dev/dri/renderD*"); len(gpus) == 0 {
		return noGPU
	}
	return accelerated
}
