package private

import "golang.org/x/sys/windows"

// Restrict gives a file, or a folder with what is later put in it, the access list of a user's
// profile: the user, the system and administrators. It does nothing where the file system has
// no permissions, or the file is another user's.
func Restrict(path string) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return
	}
	descriptor, err := windows.SecurityDescriptorFromString(
		"D:P(A;OICI;FA;;;" + user.User.Sid.String() + ")(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)")
	if err != nil {
		return
	}
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return
	}
	const alsoFolders = windows.FILE_FLAG_BACKUP_SEMANTICS
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	file, err := windows.CreateFile(name, windows.WRITE_DAC, shared, nil, windows.OPEN_EXISTING, alsoFolders, 0)
	if err != nil {
		return
	}
	_ = windows.SetKernelObjectSecurity(file, windows.DACL_SECURITY_INFORMATION, descriptor)
	_ = windows.CloseHandle(file)
}
